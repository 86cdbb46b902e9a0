import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from stores import machine, tree
from transcripts import Claude, Codex

from sessionsearch import SessionSearchError


@pytest.fixture
def session(history):
    session = Claude().user("Hello")
    spill = session.write().with_suffix("") / "tool-results" / "long.txt"
    spill.parent.mkdir(parents=True)
    spill.write_text("The whole output")
    history.ingest()
    return session


def test_deleted_files_come_back_in_their_newest_version(cli, history, home, session):
    Claude(session.id).user("Rewritten").write()
    history.ingest()
    before = tree(home / ".claude")
    shutil.rmtree(home / ".claude")
    for _ in range(2):
        assert str(session.path()) in cli("restore", session.id[:8], "--in-place").stdout
        assert tree(home / ".claude") == before


def test_another_machines_sessions_go_to_this_ones_folders(history, home, session, monkeypatch):
    rollout = Codex().user("Hello").write()
    history.ingest()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude2"))
    monkeypatch.setenv("CODEX_HOME", str(home / "codex2"))
    with machine("new") as new:
        new.ingest(history.home)
        assert home / "codex2" / rollout.relative_to(home / ".codex") in new.restore_in_place()
    assert tree(home / "claude2") == tree(home / ".claude")


def test_a_different_file_is_never_replaced(history, home, session):
    with machine("new") as new:
        new.ingest(history.home)
        shutil.rmtree(session.path().with_suffix(""))
        session.path().write_text("Something else")
        with pytest.raises(SessionSearchError, match="differs"):
            new.restore_in_place(session.id)
    assert list(tree(home / ".claude").values()) == [b"Something else"]


def test_a_loose_transcript_has_no_place(cli, history):
    history.ingest(Claude().user("Hello").write("loose.jsonl"))
    assert "restore it to a folder" in cli("restore", "--all", "--in-place", status=2).stderr
    assert "either --to" in cli("restore", "--all", status=2).stderr
    assert not Path(".claude").exists()


def test_nothing_is_written_in_place_of_a_database(history, home):
    Path("export.json").write_text('{"info": {"id": "ses_1", "directory": "/work/shop"}, "messages": []}')
    with machine("other") as other:
        other.ingest("export.json")
    with closing(sqlite3.connect("other/archive.db")) as db, db:
        db.execute("UPDATE files SET location = 'opencode.db/ses_1.json'")
    history.ingest("other")
    with pytest.raises(SessionSearchError, match="not known where"):
        history.restore_in_place()
    assert not (home / ".local/share/opencode").exists()
