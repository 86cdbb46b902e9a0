import json
import os
import subprocess
import tomllib

import pytest
from transcripts import Claude

from sessionsearch.wiring.documents import Change, apply

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "notify && sessionsearch status"}]}
THEIR_SETTINGS = {"theme": "dünkel", "hooks": {"Stop": [THEIR_HOOK]}}
THEIR_CONFIG = '# Mine\nmodel = "big"  # the best\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nmouse = false\n'


def files(home):
    return {
        path.relative_to(home).as_posix(): path.read_bytes()
        for path in home.rglob("*")
        if path.is_file() and "store" not in path.parts[len(home.parts)]
    }


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.fixture(params=["plain", "windows"])
def theirs(home, request):
    texts = {
        ".claude/settings.json": json.dumps(THEIR_SETTINGS, indent=4, ensure_ascii=False) + "\n",
        ".claude.json": '{\n\t"history": "half an emoji \\ud83d"\n}',
        ".codex/config.toml": THEIR_CONFIG,
    }
    for name, text in texts.items():
        write(home / name, text if request.param == "plain" else "\ufeff" + text.replace("\n", "\r\n"))
    return files(home)


def test_install_is_repeatable_and_uninstall_restores_every_byte(cli, home, theirs):
    assert "/hooks" in cli("install").stdout
    installed = files(home)
    settings = json.loads(installed[".claude/settings.json"])
    config = installed[".codex/config.toml"].decode("utf-8-sig")

    assert (settings["theme"], settings["hooks"]["Stop"][0], len(settings["hooks"])) == ("dünkel", THEIR_HOOK, 7)
    assert list(tomllib.loads(config)["mcp_servers"]) == ["other", "sessionsearch"]
    assert ("# the best" in config, "trusted_hash" in config) == (True, False)
    assert "No settings need" in cli("install").stderr
    assert files(home) == installed
    cli("uninstall")
    assert files(home) == theirs


@pytest.mark.parametrize(
    "config", ["", 'mcp_servers = { other = { command = "x" } }\n', 'mcp_servers.other.command = "x"\n[tui]\na = 1\n']
)
def test_any_spelling_of_the_servers_table_works(cli, home, config):
    path = write(home / ".codex" / "config.toml", "# Mine\n" + config)
    cli("install", "codex")
    wired = tomllib.loads(path.read_text())
    assert wired["mcp_servers"].pop("sessionsearch")["env"] == {"SESSIONSEARCH_HOME": str(home / "store")}
    assert wired == {"mcp_servers": {}} | tomllib.loads(config)
    cli("uninstall")
    assert tomllib.loads(path.read_text()) == tomllib.loads(config)


def test_a_dry_run_shows_the_changes_and_makes_none(cli, home, theirs):
    assert '"PreCompact"' in cli("install", "--dry-run").stdout
    assert (files(home), (home / "store").exists()) == (theirs, False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "mcp_servers = 1"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
        (".claude/settings.json", '{"a": 1, // a comment\n}'),
        (".claude.json", "[]"),
    ],
)
def test_a_file_that_does_not_parse_is_named_and_nothing_is_changed(cli, home, name, text):
    path = write(home / name, text)
    assert str(path) in cli("install", "claude", "codex", status=2).stderr
    assert files(home) == {name: text.encode()}


def test_a_failed_write_undoes_the_others(home):
    first = write(home / "first", "old")
    with pytest.raises(OSError):
        apply([Change(first, b"old", b"new"), Change(home / "new", None, b"x"), Change(first / "in", None, b"x")])
    assert files(home) == {"first": b"old"}


def test_the_hook_works_from_any_path_and_folder(cli, home, monkeypatch):
    monkeypatch.setenv("SESSIONSEARCH_HOME", str(home / "Zoë's store"))
    cli("install", "claude")
    command = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]
    session = Claude().user("Hello")
    write(home / "json.py", "raise SystemExit(2)")
    call = {"hook_event_name": "Stop", "session_id": session.id, "transcript_path": str(session.write())}
    elsewhere = os.environ | {"SESSIONSEARCH_HOME": str(home / "store")}
    subprocess.run(command, shell=True, input=json.dumps(call).encode(), env=elsewhere, check=True)
    (home / "json.py").unlink()

    assert ["Stop", "just", "now"] in [line.split() for line in cli("status").stdout.splitlines()]
    assert not (home / "store").exists()


def test_a_moved_store_is_rewired_in_place(cli, home, monkeypatch):
    cli("install", "codex")
    path, config = home / ".codex" / "hooks.json", home / ".codex" / "config.toml"
    hooks = json.loads(path.read_bytes())
    hooks["hooks"]["Stop"].append(THEIR_HOOK)
    write(path, json.dumps(hooks))
    write(config, config.read_text().replace("command =", "required = true  # mine\ncommand ="))
    monkeypatch.setenv("SESSIONSEARCH_HOME", str(home / "moved"))
    cli("install", "codex")

    ours, other = json.loads(path.read_bytes())["hooks"]["Stop"]
    assert (ours["hooks"][0]["command"].endswith("moved"), other) == (True, THEIR_HOOK)
    assert "required = true  # mine" in config.read_text()
    assert (
        tomllib.loads(config.read_text())["mcp_servers"]["sessionsearch"]["env"]["SESSIONSEARCH_HOME"][-5:] == "moved"
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and links need a privilege")
def test_links_and_modes_are_kept(cli, home):
    (target := write(home / "dotfiles" / "claude.json", "{}\n")).chmod(0o644)
    (home / ".claude").mkdir()
    (link := home / ".claude" / "settings.json").symlink_to(target)
    cli("install", "claude")
    assert (link.is_symlink(), target.stat().st_mode & 0o777, "hooks" in target.read_text()) == (True, 0o644, True)
    cli("uninstall")
    assert (link.is_symlink(), target.read_text()) == (True, "{}\n")


def test_one_project_can_be_wired(cli, home):
    (shop := home.resolve() / "shop").mkdir()
    cli("install", "claude", "codex", "--project", cwd=shop)
    wiring = json.loads(cli("status", "--json", cwd=shop).stdout)["wiring"]

    assert [(each["agent"], each["project"]) for each in wiring if each["hooks"] and each["mcp"] and each["skill"]] == [
        ("claude", str(shop)),
        ("codex", str(shop)),
    ]
    cli("uninstall", "--project", shop)
    assert files(home) == {}


def test_the_agents_variables_move_their_files(cli, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "a"))
    monkeypatch.setenv("CODEX_HOME", str(home / "b"))
    cli("install", "claude", "codex")
    assert {"a/.claude.json", "a/settings.json", "b/hooks.json", "b/config.toml"} < files(home).keys()


def test_install_ends_by_archiving_older_transcripts(cli):
    path = Claude().user("An old request").write()
    cli("install")
    path.unlink()
    assert "An old request" in cli("query", "--mode", "semantic", "request").stdout


def test_with_no_agent_here_it_asks_for_one(cli, home):
    assert "name one" in cli("install", status=2, env=os.environ | {"PATH": str(home)}).stderr
