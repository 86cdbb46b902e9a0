import json
import shutil
import subprocess
from pathlib import Path

import pytest
from stores import machine, places_holding, restored, titles_file, written_at
from transcripts import Claude, Codex


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def exclude(*entries):
    Path("store").mkdir(exist_ok=True)
    Path("store/config.toml").write_text(f"exclude = {json.dumps(list(map(str, entries)))}")


def with_companions(session, text):
    """Its subagent works in another folder, and both companions are older than the transcript."""
    folder = written_at(session.user(text).write(), 10).with_suffix("")
    subagent = Claude(session.id, cwd="/scratch").user(text, isSidechain=True, agentId="a1")
    written_at(subagent.write(folder / "subagents/agent-a1.jsonl"), 1)
    (folder / "tool-results").mkdir()
    (spill := folder / "tool-results/long.txt").write_text(text)
    written_at(spill, 0)


@pytest.fixture
def acme(home):
    git("init", "acme")
    git("-C", "acme", "commit", "--allow-empty", "-m", "Start")
    git("-C", "acme", "remote", "add", "origin", "git@example.com:acme/app.git")
    git("-C", "acme", "worktree", "add", home / "elsewhere")
    git("init", "clone")
    git("-C", "clone", "remote", "add", "origin", "https://example.com/acme/app")
    return home / "acme"


@pytest.mark.parametrize("entry", ["~/acme", "~/elsewhere/"])
def test_a_project_is_excluded_with_its_subfolders_worktrees_and_clones(history, home, acme, entry):
    exclude(entry)
    for cwd in (acme, acme / "deleted/subfolder", home / "elsewhere", home / "clone"):
        Claude(cwd=cwd).user("Confidential").write()
    Claude(cwd=home / "acme-docs").user("Public").write()
    history.ingest()
    shutil.rmtree("clone")
    history.ingest()
    assert [session.title for session in history.sessions()] == ["Public"]
    assert not places_holding(history.home, b"Confidential")


@pytest.mark.parametrize("entry", ["ACME", "/work/acme", "work/acme"])
def test_subagents_and_companions_follow_their_session(history, entry):
    exclude(entry)
    with_companions(Claude(cwd="/work/acme"), "Confidential")
    with_companions(Claude(), "Public")
    report = history.ingest()
    assert (report.files, report.changed, report.unreadable) == (3, 3, [])
    assert not places_holding(history.home, b"Confidential")


def test_catching_up_admits_what_waited(history):
    exclude("acme")
    Claude().user("First").write()
    history.ingest()
    with_companions(session := Claude(), "Public")
    written_at(session.path(), -5)  # catching up takes the newest first
    for _ in range(2):
        history.catch_up(seconds=60)
    assert len(restored(history)) == 4


def test_a_transcript_waits_until_it_shows_its_folder(history):
    exclude("/work/acme")
    sessions = {"Confidential": Claude(cwd="/work/acme"), "Public": Claude()}
    for text, session in sessions.items():
        session.add(type="queue-operation", operation="enqueue", content=text, sessionId=session.id).write()
    assert sum("nothing shows" in line for line in history.ingest().unreadable) == 2
    for text, session in sessions.items():
        session.user(text).write()
    assert history.ingest().unreadable == []
    assert list(restored(history).values()) == [sessions["Public"].data()]


def test_titles_follow_their_session(history):
    exclude("/work/acme")
    secret, public = Codex(cwd="/work/acme").user("One"), Codex().user("Two")
    written_at(titles_file({secret.id: "Confidential", public.id: "Public"}), 0)
    secret.write(), public.write()
    history.ingest()
    assert [session.title for session in history.sessions()] == ["Public"]
    assert not places_holding(history.home, b"Confidential")


def test_merges_obey_it(history, home, acme):
    with_companions(Claude(cwd=home / "clone"), "Confidential")
    with_companions(Claude(), "Public")
    with machine("other") as other:
        other.ingest()
        other.add_note("Confidential", project=acme)
    shutil.rmtree("clone")
    exclude(acme)
    history.ingest("other")
    assert len(restored(history)) == 3
    assert not places_holding(history.home, b"Confidential")


def test_it_can_be_lifted(cli):
    exclude("/work/shop")
    with_companions(Claude(), "Held back")
    cli("ingest")
    cli("list", status=1)
    exclude()
    assert json.loads(cli("ingest", "--json").stdout)["changed"] == 3
