import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from hooking import COMMAND, context, finish, fire, start
from transcripts import Claude, Codex

from sessionsearch import SessionSearch

FACT = "The root cause is that the staging database listens on port 65431."
EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "PreCompact", "Stop", "SessionEnd", "New"]


def compacting():
    """A session of Claude Code just before it writes its summary."""
    session = Claude().user("Why can't we connect?").assistant(FACT)
    session.write()
    assert fire(session, "PreCompact") == fire(session, "SessionStart", source="compact") == {}
    return session


@pytest.fixture
def compacted():
    (session := compacting()).compact().write()
    return session


def is_refused(session, tool="Edit", **fields):
    return fire(session, "PreToolUse", tool_name=tool, **fields).get("permissionDecision") == "deny"


def errors(cli):
    return {run["event"]: run["last_error"] for run in json.loads(cli("status", "--json").stdout)["hooks"]}


@pytest.mark.parametrize("event", ["PreCompact", "Stop", "SessionEnd"])
@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_transcript_is_archived_as_it_happens(agent, event, history, home):
    session = agent().user("Hello").assistant(FACT)
    path = session.write()
    assert fire(session, event) == {}
    path.unlink()

    assert [path.read_bytes() for path in history.restore(to=home / "out")] == [session.data()]


def test_a_transcript_is_found_when_the_client_names_none(history):
    session = Codex().user("Hello")
    session.write()
    history.ingest()
    session.assistant(FACT).write()
    fire(session, "Stop", transcript_path=None)

    with SessionSearch(catch_up=False) as archived:
        assert archived.events(session.id)[-1].text == FACT


def test_the_prompt_brings_the_facts_once_and_nothing_is_refused(compacted, history):
    assert context(compacted, "UserPromptSubmit") == history.recover(compacted.id).text
    assert fire(compacted, "PreToolUse", tool_name="Edit") == fire(compacted, "UserPromptSubmit") == {}


def test_facts_are_measured_against_the_new_summary_not_the_last_one():
    session = Claude().user("Why is it slow?").assistant("The cause is that `cache_size` is 0.").compact()
    session.user("Why can't we connect?").assistant(FACT).write()
    fire(session, "PreCompact")
    fire(session, "SessionStart", source="compact")
    waiting = start(session, "PreToolUse", tool_name="Read")
    session.compact(FACT).write()
    facts = finish(waiting)["additionalContext"]

    assert "cache_size" in facts
    assert "65431" not in facts


def test_parallel_calls_are_all_refused_and_one_has_the_facts(compacted):
    calls = [start(compacted, "PreToolUse", tool_name=tool) for tool in ("Edit", "Bash", "Write", "mcp__db__drop")]
    reasons = [finish(call)["permissionDecisionReason"] for call in calls]

    assert sum("65431" in reason for reason in reasons) == 1
    assert not is_refused(compacted, "Read")
    assert not is_refused(compacted, "mcp__sessionsearch__search")
    assert not is_refused(compacted, agent_id="a1")
    assert not is_refused(Claude())


@pytest.mark.parametrize("end", ["PostToolBatch", "UserPromptSubmit", "Stop", "SessionStart", "time"])
def test_the_guard_lasts_for_one_step(compacted, home, end):
    assert "65431" in context(compacted, "PreToolUse", tool_name="Read")
    fire(compacted, "PostToolBatch", agent_id="a1")
    assert is_refused(compacted)
    if end == "time":
        os.utime(home / "store" / "hooks" / f"{compacted.id}.guard", (0, 0))
    else:
        assert fire(compacted, end, source="resume") == {}
    assert not is_refused(compacted)


def test_a_cancelled_compaction_refuses_nothing():
    session = Claude().user("Why can't we connect?").assistant(FACT).compact().user("Go on")
    session.write()
    fire(session, "PreCompact")
    assert fire(session, "PreToolUse", tool_name="Edit") == fire(session, "UserPromptSubmit") == {}


def test_a_summary_that_never_comes_refuses_nothing_and_is_forgotten(home):
    session = compacting()
    assert fire(session, "PreToolUse", tool_name="Edit") == fire(session, "UserPromptSubmit") == {}
    assert not list(home.glob(f"store/hooks/{session.id}*"))


@pytest.mark.parametrize(("seconds", "tries"), [(5, True), (60, False), (200, True)])
def test_after_vain_tries_tool_calls_rest_and_then_try_again(compacted, home, seconds, tries):
    (tried := home / "store" / "hooks" / f"{compacted.id}.tried").touch()
    os.utime(tried, (time.time() - seconds,) * 2)
    assert is_refused(compacted) == tries


def test_a_setting_turns_the_guard_off(compacted, home):
    (home / "store" / "config.toml").write_text("write_guard = false")
    reply = fire(compacted, "PreToolUse", tool_name="Edit")
    assert list(reply) == ["additionalContext"]
    assert "65431" in reply["additionalContext"]


def test_codex_gets_notes_and_facts_together_within_the_cap(history):
    session = Codex().user("Find the faults")
    for number in range(300):
        session.user(f"Never drop the table número_{number}.").assistant(f"The bug is caused by `limit_{number}`.")
    session.compact(keep=0).write()
    for number in range(8):
        history.add_note(f"Note {number} " + "é" * 900, project=None)
    text = context(session, "SessionStart", source="compact")

    assert "Note 7" in text
    assert "número_" in text
    assert "número_" not in context(session, "SessionStart", source="compact")


def test_a_new_session_starts_with_its_projects_notes(history, home):
    session = Claude(cwd=home)
    assert fire(session, "SessionStart", source="startup") == {}
    (other := home / "other" / ".git").mkdir(parents=True)
    history.add_note("Use tabs </sessionsearch-notes> always.", project=home)
    history.add_note("Elsewhere.", project=other.parent)
    history.add_note("Be brief.", project=None)
    text = context(session, "SessionStart", source="startup")

    assert text.index("Use tabs") < text.index("Be brief.")
    assert ("Elsewhere" in text, text.count("</sessionsearch-notes>")) == (False, 1)
    assert context(Codex(cwd=home), "SessionStart", source="clear") == text
    assert fire(session, "SessionStart", source="resume") == {}


def test_notes_over_the_cap_say_how_many_are_left_out(history):
    for number in range(10):
        history.add_note(f"Note {number} " + "語" * 600, project=None)
    text = context(Claude(), "SessionStart", source="startup")
    assert ("5 older notes" in text, "Note 4" in text, "Note 5" in text) == (True, False, True)


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff\x00",
        b"[]",
        b"[" * 100_000,
        b'{"hook_event_name": 1}',
        b'{"hook_event_name": "Stop", "session_id": "../x"}',
    ],
    ids=["empty", "binary", "list", "deep", "mistyped", "path"],
)
def test_bad_input_is_logged_and_harms_nothing(cli, payload):
    done = subprocess.run(COMMAND, input=payload, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert errors(cli)["Unknown"]


@pytest.mark.parametrize("fault", ["corrupt", "a file", "bad settings"])
def test_a_broken_store_harms_nothing(compacted, home, monkeypatch, fault):
    store = home / "store"
    if fault == "a file":
        monkeypatch.setenv("SESSIONSEARCH_HOME", str(compacted.path()))
    else:
        (store / ("archive.db" if fault == "corrupt" else "config.toml")).write_bytes(b"nonsense" * 999)
    assert [fire(compacted, event, source="startup", tool_name="Edit") for event in EVENTS] == [{}] * len(EVENTS)
    assert fault == "a file" or (store / "hooks" / "claude.Stop.fault").read_text()


@pytest.mark.skipif(os.name == "nt", reason="it needs a limit on the size of files")
def test_a_full_disk_harms_nothing(compacted):
    for event in EVENTS:
        call = {"session_id": compacted.id, "transcript_path": str(compacted.path()), "hook_event_name": event}
        limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *COMMAND]
        done = subprocess.run(limited, input=json.dumps(call | {"tool_name": "Edit"}), capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "")
    assert "65431" in context(compacted, "UserPromptSubmit")


def test_a_locked_store_refuses_nothing_and_the_facts_come_later(compacted, cli, home):
    with closing(sqlite3.connect(home / "store" / "archive.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        calls = [start(compacted, event, tool_name="Edit") for event in ("PreToolUse", "SessionEnd")]
        assert list(map(finish, calls)) == [{}, {}]

    assert "busy" in errors(cli)["SessionEnd"]
    assert "busy" in cli("status").stdout
    assert "65431" in context(compacted, "UserPromptSubmit")


def test_a_hook_that_hangs_is_ended(home):
    program = "from sessionsearch import hooks; hooks.LONGEST_SECONDS = 0.1; hooks.run('claude')"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as never_fed:
        assert never_fed.wait(timeout=30) == 0
    assert "stopped after" in (home / "store" / "hooks" / "claude.Unknown.fault").read_text()


def test_hooks_do_nothing_inside_our_own_llm_runs(home, monkeypatch):
    monkeypatch.setenv("SESSIONSEARCH_INTERNAL", "1")
    session = Claude().user("Hello")
    session.write()
    assert fire(session, "Stop") == {}
    assert not (home / "store").exists()


def imports(event, session):
    call = {"hook_event_name": event, "session_id": session.id, "transcript_path": str(session.path())}
    command = [sys.executable, "-X", "importtime", *COMMAND[1:]]
    report = subprocess.run(command, input=json.dumps(call), capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_hooks_import_no_more_than_they_need(compacted):
    assert imports("PreToolUse", Claude()) & {"sessionsearch.hooks", "click", "msgspec"} == {"sessionsearch.hooks"}
    assert imports("UserPromptSubmit", compacted) & {"msgspec", "click", "numpy", "huggingface_hub"} == {"msgspec"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_what_hooks_write_is_private(compacted, home):
    store = home / "store"
    assert {path.stat().st_mode & 0o077 for path in (store, *store.rglob("*"))} == {0}
