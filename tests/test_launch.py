"""`resume --launch`. What the real clients make of it is in test_real_clients.py."""

import json
import sys
import tomllib
from pathlib import Path

import pytest
from stand_ins import needs_scripts, stand_ins
from transcripts import Claude

pytestmark = needs_scripts
RULE = "Never run `rm -rf $(pwd)` or pass '--force' in \"café\"."
PREFIX = 'Say "why".\n\\ Be brief.'


@pytest.fixture
def old(home, history):
    (folder := home.resolve() / "my shop; $(x)").mkdir()
    (home / "store").mkdir()
    (home / "store" / "config.toml").write_text(f"resume_prefix = {json.dumps(PREFIX)}")
    session = Claude(cwd=folder).user(RULE).assistant("Understood.")
    history.ingest(session.write())
    return session


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_agent_gets_the_whole_prompt_in_the_old_folder(cli, old, history, home, monkeypatch, agent):
    started = stand_ins(home, monkeypatch)
    assert cli("resume", old.id, "--launch", agent, status=7).stdout == ""

    folder, program, _, setting, rest = started()
    fixed = Path(setting).read_text() if agent == "claude" else tomllib.loads(setting)["developer_instructions"]
    assert (folder, program, fixed + rest) == (old.cwd, agent, history.resume(old.id).text)
    assert (PREFIX in fixed, RULE in rest) == (True, True)


def test_it_starts_here_if_the_old_folder_is_gone(cli, old, home, monkeypatch):
    started = stand_ins(home, monkeypatch)
    Path(old.cwd).rmdir()
    cli("resume", old.id, "--launch", "claude", status=7)
    assert started()[0] == str(home.resolve())


def test_the_launched_session_does_not_also_inherit_a_hand_over(cli, old, home, monkeypatch):
    stand_ins(home, monkeypatch)
    cli("handover", old.id)
    cli("resume", old.id, "--launch", "codex", status=7)
    assert json.loads(cli("status", "--json").stdout)["handovers"] == []


@pytest.mark.parametrize(
    ("then", "status"),
    [("os.kill(os.getppid(), signal.SIGINT); time.sleep(1)", 7), ("os.kill(os.getpid(), signal.SIGTERM)", 143)],
    ids=["Ctrl-C", "killed"],
)
def test_signals_are_the_agents_business(cli, old, home, monkeypatch, then, status):
    stand_ins(home, monkeypatch, then)
    assert cli("resume", old.id, "--launch", "claude", status=status).stderr == ""


def test_an_agent_that_is_not_there_is_named(cli, old, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    assert "`codex` is not on the PATH" in cli("resume", old.id, "--launch", "codex", status=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_a_prompt_too_long_for_a_command_line_says_so(cli, old, home, monkeypatch):
    stand_ins(home, monkeypatch)
    old.compact("A long summary. " * 20_000).write()
    assert "--budget" in cli("resume", old.id, "--launch", "codex", "--budget", 200_000, status=2).stderr
