import json
import subprocess
from pathlib import Path

import pytest
from hooking import context, finish, start
from transcripts import Claude, Codex

RULE = "Never touch the billing tables."


@pytest.fixture
def shop(home):
    subprocess.run(["git", "init", "-q", folder := home / "my shop"], check=True)
    (folder / "src").mkdir()
    return folder.resolve()


@pytest.fixture
def old(shop, history):
    (session := Claude(cwd=shop).user(RULE).assistant("Understood.")).write()
    history.ingest()
    return session


def inherited(folder, source="startup"):
    return context(Codex(cwd=folder), "SessionStart", source=source)


def test_the_next_session_in_the_worktree_inherits_it_once(cli, old, shop, home):
    done = cli("handover", cwd=shop / "src")
    path = Path(done.stdout.strip())

    assert (path.name, path.is_relative_to(home / "store")) == ("resume-prompt.md", True)
    assert RULE in path.read_text()
    assert "sessionsearch install" in done.stderr
    assert old.id in cli("status").stdout
    assert inherited(home) == inherited(shop, "resume") == ""
    racing = [start(Claude(cwd=shop / "src"), "SessionStart", source="clear") for _ in range(3)]
    (text,) = [reply["additionalContext"] for reply in map(finish, racing) if reply]
    assert text.index(RULE) < text.index(str(path))
    assert path.exists()


def test_a_large_one_is_cut_to_the_cap_and_names_the_whole_file(cli, old, shop):
    for number in range(600):
        old.user(f"Never drop the table número_{number}.").assistant(f"The bug is caused by `limit_{number}`.")
    old.write()
    path = Path(cli("handover", cwd=shop).stdout.strip())
    text = inherited(shop)

    assert 7000 < len(text.encode()) <= 9500 < path.stat().st_size
    assert str(path) in text


def test_a_session_named_from_elsewhere_is_handed_over_where_it_ran(cli, old, shop):
    assert json.loads(cli("handover", old.id[:8], "--json").stdout)["worktree"] == str(shop)


def test_a_stale_one_expires(cli, old, shop, home):
    (home / "store" / "config.toml").write_text("handover_minutes = 0")
    cli("handover", cwd=shop)
    assert inherited(shop) == ""


def test_it_can_be_cancelled(cli, old, shop):
    cli("handover", cwd=shop)
    cli("handover", "--cancel", cwd=shop)
    cli("handover", "--cancel", cwd=shop, status=1)
    assert inherited(shop) == ""


def test_our_own_llm_runs_never_take_it(cli, old, shop, monkeypatch):
    cli("handover", cwd=shop)
    with monkeypatch.context() as inside:
        inside.setenv("SESSIONSEARCH_INTERNAL", "1")
        assert inherited(shop) == ""
    assert RULE in inherited(shop)


def test_forgetting_the_session_takes_it_away(cli, old, shop):
    path = Path(cli("handover", cwd=shop).stdout.strip())
    cli("forget", old.id, "--yes")
    assert (inherited(shop), path.exists()) == ("", False)
