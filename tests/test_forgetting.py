import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
import sqlite_vec
from stores import machine, places_holding, restored, state, titles_file
from transcripts import Claude, Codex

from sessionsearch import SessionSearchError, marker
from sessionsearch.database import sqlite3
from sessionsearch.errors import BusyError

WORD = "zqxjkvbnmw"  # it shares no start with another word, so FTS5 stores it whole
TRACE = WORD[2:].encode()


def titles(history):
    return {session.title for session in history.sessions()}


def vectors(history):
    with closing(sqlite3.connect(history.home / "index.db")) as db:
        db.enable_load_extension(True)
        sqlite_vec.load(db)
        return {row[0] for row in db.execute("SELECT signs FROM vectors UNION ALL SELECT vector FROM embeddings")}


@pytest.fixture
def doomed(history):
    """Two sessions that have the word in every kind of place, beside one that stays."""
    claude = Claude(cwd="/work/acme", branch=WORD).user(f"The plan is {WORD}").run(f"cat {WORD}", f"{WORD} " * 900)
    folder = claude.edit(f"{WORD}.py").write().with_suffix("")
    Claude(claude.id).user(WORD, isSidechain=True, agentId="a1").write(folder / "subagents/agent-a1.jsonl")
    (folder / "tool-results").mkdir()
    (folder / "tool-results/long.txt").write_text(WORD)
    codex, kept = Codex(cwd="/work/acme").user("Price the merger"), Codex().user("Water the garden")
    child = Codex(meta={"source": {"subagent": {"thread_spawn": {"parent_thread_id": codex.id}}}}).user(WORD)
    grandchild = Codex(meta={"source": {"subagent": {"thread_spawn": {"parent_thread_id": child.id}}}}).user(WORD)
    for transcript in (codex, kept, child, grandchild):
        transcript.write()
    titles_file({codex.id: WORD, kept.id: "Garden", child.id: WORD})
    history.ingest()
    Claude(claude.id, cwd="/work/acme").user(f"Rewritten, with {WORD}").write()
    history.ingest()
    return claude.id, codex.id


def test_the_text_is_in_no_byte_of_the_store(cli, history, doomed):
    history.add_note(f"Never mention {WORD} at dinner", project="acme")
    history.ingest()
    files = {
        "handovers/armed.md": marker.wrap("resume", WORD, doomed[0]),
        "handovers/other.json": json.dumps({"prompt": f"Never mention {WORD} at dinner"}),
        f"hooks/{doomed[1]}.json": WORD,
        "hooks/unrelated": "",
    }
    for name, text in files.items():
        (history.home / name).parent.mkdir(exist_ok=True)
        (history.home / name).write_text(text)
    everywhere = {"data FROM blocks", "text FROM bodies", "archive.db-wal", "index.db-wal", "handovers/armed.md"}
    assert places_holding(history.home, TRACE) >= everywhere
    before = vectors(history)

    cli("forget", "--project", "acme", "--yes")  # while this process has the store open

    gone = before - vectors(history)
    assert len(before - gone) == 2  # both forms of the one passage that stays
    assert places_holding(history.home, TRACE, b"merger", *gone) == set()
    assert (history.home / "hooks/unrelated").exists()
    assert titles(history) == {"Garden"}
    assert history.query("garden")
    assert not history.verify().damaged


def test_nothing_brings_it_back(history, doomed):
    history.export("backup", raw=True)
    history.forget(history.plan_forget(*doomed))
    Claude(doomed[0], cwd="/work/acme").user(f"It goes on with {WORD}").write()
    titles_file({doomed[1]: f"Renamed {WORD}"})
    history.ingest()
    history.ingest("backup", rebuild=True)
    assert places_holding(history.home, TRACE) == set()
    history.export("later", raw=True)
    with machine("new") as new:
        new.ingest("later")
        new.ingest()
        assert places_holding(new.home, TRACE) == set()


def test_the_store_is_as_if_it_had_never_held_them(history, doomed):
    history.forget(history.plan_forget(*doomed))
    after = state(history, "garden")
    history.ingest(rebuild=True)
    assert state(history, "garden") == after


def test_a_reader_delays_the_wiping_until_the_next_ingest(history, doomed, monkeypatch):
    monkeypatch.setattr("sessionsearch.forgetting.erasing.READER_WAIT_SECONDS", 0.05)
    read = "import sqlite3; db = sqlite3.connect('store/index.db')\n"
    read += "db.executescript('BEGIN; SELECT * FROM meta'); input('.')"
    with subprocess.Popen([sys.executable, "-c", read], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.read(1)
        with pytest.raises(BusyError, match="not yet wiped"):
            history.forget(history.plan_forget(*doomed))
        assert titles(history) == {"Garden"}
        reader.communicate(b"\n")
    history.ingest()
    assert places_holding(history.home, TRACE) == set()


@pytest.fixture
def family(history):
    original = Claude().user("Start").assistant(f"The answer is {WORD}")
    copy = Claude().user("Start").assistant(f"The answer is {WORD}").user("A fork that names no parent")
    heir = Codex(start="2026-07-02T09:00").user(marker.wrap("resume", WORD, original.id) + "\nCarry on")
    fork = Codex(start="2026-07-03T09:00", meta={"forked_from_id": heir.id}).user("A fork of the heir")
    searcher = Claude(start="2026-07-04T09:00").user("Look it up").run("sessionsearch query answer", original.id)
    unrelated = Claude(start="2026-07-05T09:00").user("Start")
    history.ingest(*(transcript.write() for transcript in (original, copy, heir, fork, searcher, unrelated)))
    return original.id, {copy.id: "same messages", heir.id: "fork or hand-over", fork.id: "fork or hand-over"}, searcher


def test_the_preview_names_copies_and_mentions(cli, history, family):
    original, copies, searcher = family
    plan = json.loads(cli("forget", original[:8], "--dry-run", "--json").stdout)
    assert {copy["session"]["session_id"]: copy["reason"] for copy in plan["copies"]} == copies
    assert [session["session_id"] for session in plan["mentions"]] == [searcher.id]
    assert len(history.sessions()) == 6


@pytest.mark.parametrize(
    ("options", "answers", "status", "left"),
    [
        ([], "y\ny\n", 0, 2),
        ([], "n\ny\n", 0, 5),
        ([], "y\n\n", 1, 6),
        ([], "", 2, 6),
        (["--yes"], "", 0, 5),
        (["--yes", "--copies"], "", 0, 2),
    ],
)
def test_only_what_is_agreed_to_goes(cli, history, family, options, answers, status, left):
    original, copies, _ = family
    done = cli("forget", original, *options, stdin=answers, status=status)
    assert all(id in done.stderr for id in copies)
    assert len(history.sessions()) == left
    assert bool(places_holding(history.home, TRACE)) == (left > 2)


def test_a_fork_that_only_points_to_its_parent_loses_the_text(history):
    parent = Codex().user(f"The plan is {WORD}")
    base = {"thread_id": parent.id, "end_byte_offset": len(parent.data())}
    fork = Codex(meta={"forked_from_id": parent.id, "history_base": base}).user("Its own words")
    history.ingest(parent.write(), fork.write())
    assert len(history.events(fork.id)) == 2
    history.forget(history.plan_forget(parent.id))
    assert titles(history) == {"Its own words"}
    assert places_holding(history.home, TRACE) == set()


def test_a_date_spares_sessions_that_went_on_after_it(history):
    Claude(start="2025-01-10T12:00").user("Old").write()
    Claude(start="2025-01-10T12:00", cwd="/work/blog").user("Old, elsewhere").write()
    going_on = Claude(start="2025-01-10T12:00").user("Long-lived")
    going_on.time = going_on.time.replace(year=2026)
    going_on.user("Still here").write()
    history.ingest()
    note = history.add_note("Written today", project="shop")
    history.forget(history.plan_forget(project="shop", before="2025-06-01"))
    assert titles(history) == {"Old, elsewhere", "Long-lived"}
    history.forget(history.plan_forget(before="2025-06"))
    assert titles(history) == {"Long-lived"}
    assert history.notes(None) == [note]


def test_a_project_includes_sessions_not_yet_ingested_and_not_readable(history, home):
    Claude().user("Ingested").write()
    history.ingest()
    Claude().user("Written since").write()
    (blank := Codex()).write()
    history.ingest(blank.path())
    history.forget(history.plan_forget(project="shop"))
    history.ingest()
    assert restored(history) == {}


def test_it_never_guesses(cli, history, home, monkeypatch):
    (project := home / "code" / "shop").mkdir(parents=True)
    Claude(cwd=project).user("Here").write()
    Claude(cwd="/other/shop").user("A namesake").write()
    history.ingest()
    monkeypatch.chdir(project)
    cli("forget", "--yes", status=2)
    cli("forget", "", "--yes", status=1)
    cli("forget", "--project", "", "--before", "now", "--yes", status=2)
    cli("forget", "--project", "shpo", "--yes", status=1)
    assert "several projects" in cli("forget", "--project", "shop", "--yes", status=2).stderr
    with pytest.raises(SessionSearchError):
        history.plan_forget()
    assert titles(history) == {"Here", "A namesake"}
    cli("forget", "--project", ".", "--yes")
    assert titles(history) == {"A namesake"}
    assert len(list(Path(home, ".claude").rglob("*.jsonl"))) == 2


def test_a_plan_holds_no_secret_and_a_hand_over_that_quotes_a_masked_note_goes(cli, history):
    token = "ghp_" + "a1B2" * 9
    Codex(cwd=f"/work/{token}").write()
    later = Claude(cwd="/work/acme").user("Ship it").assistant("Shipped.")
    later.write()
    history.ingest()
    history.add_note(f"Deploy {WORD} with {token}, and no <sessionsearch-notes>", project=None)
    prompt = Path(cli("handover", later.id).stdout.strip())
    assert WORD in prompt.read_text(encoding="utf-8")

    printed = cli("forget", "--before", "2999", "--dry-run", "--json").stdout
    assert (token in printed, printed.count("[REDACTED]")) == (False, 2)

    history.forget(msgspec.structs.replace(history.plan_forget(before="2999"), sessions=[]))
    assert [path for path in (history.home / "handovers").rglob("*") if path.is_file()] == []
