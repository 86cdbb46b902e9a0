"""OpenCode's database: what is taken from it, and when."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from other_agents import OpenCode, OpenCode2, OpenCodeExport

from sessionsearch import SessionSearchError


def texts(history, session):
    return [event.text for event in history.events(session.id)]


def test_only_sessions_are_archived_and_the_database_is_left_alone(history, tmp_path):
    sessions = [OpenCode().user("One"), OpenCode2().user("Two")]
    (path,) = {session.write() for session in sessions}
    before = path.read_bytes()
    assert history.ingest(path.parent).files == 2
    restored = history.restore(to=tmp_path / "out")
    assert {file.name for file in restored} == {f"{session.id}.jsonl" for session in sessions}
    assert not any(b"the-owners-login" in file.read_bytes() for file in restored)
    assert path.read_bytes() == before
    assert history.ingest(tmp_path / "out").new_bytes == 0


def test_a_session_is_not_restored_into_the_database(history):
    session = OpenCode().user("One")
    history.ingest(session.write())
    with pytest.raises(SessionSearchError, match="restore it to a folder"):
        history.restore_in_place(session.id)


def test_changes_in_the_write_ahead_log_are_noticed_and_appended(history):
    session, idle = OpenCode().user("One").assistant("Two"), OpenCode().user("Idle")
    idle.write()
    path = session.write()
    with closing(sqlite3.connect(path)) as client:  # while it is open, nothing moves into the main file
        client.execute("SELECT * FROM session").fetchall()
        history.ingest()
        before = path.read_bytes()
        session.records[0]["info"]["summary"] = {"diffs": [{"file": "a.py"}]}
        session.user("Three").write()
        report = history.catch_up(seconds=30)
        assert path.read_bytes() == before
    assert (report.files, report.changed, report.rewritten) == (2, 1, 0)
    assert texts(history, session) == ["One", "Two", "Three"]


def test_a_reply_is_taken_when_it_is_finished(history):
    session = OpenCode(start=datetime.now(UTC).isoformat()).user("One").assistant("Tw")
    reply = session.records[-1]
    completed = reply["info"]["time"].pop("completed")
    history.ingest(session.user("Queued").write())
    assert texts(history, session) == ["One"]
    reply["parts"][-1]["text"], reply["info"]["time"]["completed"] = "Two", completed
    assert history.ingest(session.write()).rewritten == 0
    assert texts(history, session) == ["One", "Two", "Queued"]


def test_the_reply_of_a_client_that_died_is_taken_later(history):
    session = OpenCode().user("One").run("make", "built")
    del session.records[-1]["info"]["time"]["completed"]
    history.ingest(session.write())
    assert texts(history, session) == ["One", "make", "built"]


def test_migrated_and_exported_copies_are_one_session(history):
    old = OpenCode().user("One").run("make", "built")
    history.ingest(old.write())
    new = OpenCode2(old.id).user("One").run("make", "built").assistant("Two")
    history.ingest(new.write(), OpenCodeExport(old.id).user("One").run("make", "built").write())
    assert texts(history, old) == ["One", "make", "built", "Two"]


def test_children_of_children_belong_to_the_root(history):
    root, child, grandchild = (OpenCode().user(text) for text in ("Root", "Child", "Marzipan"))
    child.parent, grandchild.parent = root.id, child.id
    history.ingest(*{session.write() for session in (root, child, grandchild)})
    (hit,) = history.query("marzipan", mode="keyword")
    assert (hit.session_id, hit.subagent, hit.kind) == (root.id, grandchild.id, "system")


def test_pruned_results_are_lost_and_synthetic_text_is_no_prompt(history):
    session = OpenCode().user("Continue", synthetic=True).run("ls", "old").run("ls", "new")
    session.title = "Listing"
    history.ingest(session.write())
    session.records[1]["parts"][0]["state"]["time"] = {"compacted": 1}
    history.ingest(session.assistant("Done").write())
    assert [event.text for event in history.events(session.id) if event.lost] == ["old"]
    found = history.session(session.id)
    assert (found.prompts, found.title) == (0, "Listing")


def test_other_channels_and_a_chosen_database_are_found(history, monkeypatch):
    folder = OpenCode().path().parent
    monkeypatch.setenv("OPENCODE_DB", "work.db")
    for name in ("opencode-dev.db", "work.db"):
        OpenCode().user("One").write(folder / name)
    assert history.ingest().files == 2


def test_other_and_damaged_databases_are_named(history, home):
    with closing(sqlite3.connect(home / "other.db")) as db:
        db.execute("CREATE TABLE session (id, token)")
    path = OpenCode().user("One").write()
    path.write_bytes(path.read_bytes()[:200])
    report = history.ingest(home / "other.db", path)
    assert report.files == 0
    assert [line.partition(".db: ")[2] for line in sorted(report.unreadable)] == [
        "database disk image is malformed",
        "not a transcript of a known agent",
    ]
