import random
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path

import pytest
from stores import machine, restored, state, titles_file, tree, written_at
from transcripts import Claude, Codex

from sessionsearch import SessionSearchError

ID = "11111111-2222-4333-8444-555555555555"


def archive_of(name, *transcripts, at=0):
    """A machine that has archived these transcripts, in its agents' layout."""
    with machine(name) as store:
        for transcript in transcripts:
            path = Path(f"{name}-home") / transcript.path().relative_to(Path.home())
            store.ingest(written_at(transcript.write(path), at))
    return Path(name, "archive.db")


def tampered(sql, *arguments):
    path = archive_of("other", Claude(ID).user("Hello"))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(sql, arguments) if arguments else db.executescript(sql)
    return path


def test_any_order_and_repetition_give_the_same_store():
    def start():
        return Claude(ID).user("Choose a queue")

    same = Codex().user("The same queue everywhere")
    archives = [
        archive_of("a", start(), same, at=30),
        archive_of("b", start().assistant("We take the Redis queue."), same, at=20),
        archive_of("c", start().assistant("We take the Kafka queue."), same, at=10),
    ]
    states = []
    for number, order in enumerate(permutations(archives)):
        with machine(f"merged{number}") as merged:
            for archive in order:
                merged.ingest(archive)
            states.append(state(merged, "queue"))
            assert merged.ingest(*order).new_bytes == 0
            states.append(state(merged, "queue"))
    assert all(other == states[0] for other in states)
    assert {hit.text for hit in states[0]["hits"][0]} >= {"We take the Redis queue.", "We take the Kafka queue."}
    name = f"claude/projects/-work-shop/{ID}.jsonl"
    assert b"Redis" in states[0]["files"][name]
    assert b"Kafka" in states[0]["files"][f"{name}.~1~"]
    assert {s.session_id: s.machine for s in states[0]["sessions"]} == {ID: "c", same.id: "a"}


@pytest.mark.parametrize("seed", range(5))
def test_random_histories_merge_alike_in_both_directions(seed):
    chance = random.Random(seed)
    archives = []
    for name in "abc":
        transcript = Claude(ID).user("Start")
        for _ in range(chance.randrange(4)):
            transcript.assistant(chance.choice(["Left", "Right"]))
        archives.append(archive_of(name, transcript, at=chance.randrange(1000)))
    with machine("one") as one, machine("two") as two:
        one.ingest(*archives)
        for archive in reversed(archives):
            two.ingest(archive)
        assert state(one) == state(two)
        for source in Path().glob("?-home/**/*.jsonl"):
            assert any(data.startswith(source.read_bytes()) for data in restored(one).values())


def test_the_other_archive_is_only_read(history):
    archive_of("other", Claude().user("Hello"))
    before = tree(Path("other"))
    assert history.ingest("other").changed == 1
    assert tree(Path("other")) == before


def test_an_archive_in_use_is_read_with_its_log(history):
    with machine("other") as other:
        other.ingest(Claude().user("Still in the log").write("loose.jsonl"))
        history.ingest("other/archive.db")
    assert [session.title for session in history.sessions()] == ["Still in the log"]


def test_transcripts_beside_an_archive_are_read_too(history):
    Claude().user("Loose").write("stuff/loose.jsonl")
    archive_of("other", Claude().user("Archived")).rename("stuff/archive.db")
    history.ingest("stuff")
    assert {session.title for session in history.sessions()} == {"Loose", "Archived"}


def test_clones_on_two_machines_are_one_project(history):
    for folder, url in (("here", "git@example.com:acme/shop.git"), ("there", "https://example.com/acme/shop")):
        Path(folder, ".git").mkdir(parents=True)
        Path(folder, ".git/HEAD").touch()
        Path(folder, ".git/config").write_text(f'[remote "origin"]\n\turl = {url}\n')
    other = archive_of("other", Claude(cwd=Path("there").resolve()).user("There"))
    Path("there").rename("gone")
    history.ingest(Claude(cwd=Path("here").resolve()).user("Here").write(), other)
    assert [session.project for session in history.sessions()] == [str(Path("here").resolve())] * 2


def test_titles_of_both_machines_are_kept(history):
    ours, theirs = Codex().user("One"), Codex().user("Two")
    archive_of("other", theirs)
    with machine("other") as other:
        other.ingest(titles_file({theirs.id: "Their title"}, Path("other-home/.codex")))
    history.ingest(ours.write(), titles_file({ours.id: "Our title"}), "other")
    assert {session.title for session in history.sessions()} == {"Our title", "Their title"}


def test_what_was_forgotten_there_stays_out_but_is_not_deleted_here(history):
    held, absent = Claude().user("Held here"), Claude().user("Not here yet")
    archive_of("other", held, absent)
    with machine("other") as other:
        other.forget(other.plan_forget(held.id, absent.id))
    history.ingest(held.write())
    assert any(f"sessionsearch forget {held.id}" in warning for warning in history.ingest("other").warnings)
    history.ingest(held.assistant("Still archived").write(), absent.write())
    assert [(session.title, session.events) for session in history.sessions()] == [("Held here", 2)]


def test_a_removed_note_does_not_come_back(history):
    with machine("other") as other:
        note = other.add_note("Use tabs", project=None)
    history.ingest("other")
    assert history.notes() == [note]
    history.remove_note(note.id)
    history.ingest("other")
    assert history.notes() == []


@pytest.mark.parametrize(
    "location",
    ["../../../escaped", "/tmp/../escaped", "projects/../../../escaped", "a/..\\..\\..\\escaped", "./", "", "a/\0b"],
)
def test_foreign_names_stay_inside_the_target(history, home, location):
    history.ingest(tampered("UPDATE files SET location = ?", location))
    (path,) = history.restore(to="deep/target")
    assert path.resolve().is_relative_to(home / "deep/target")
    assert b"Hello" in path.read_bytes()


@pytest.mark.parametrize(
    "location", ["settings.json", f"commands/{ID}.jsonl", "projects/x/memory/MEMORY.md", f"projects/x/memory/{ID}.md"]
)
def test_foreign_names_cannot_plant_files_in_an_agents_folder(history, home, location):
    history.ingest(tampered("UPDATE files SET location = ?", location))
    with pytest.raises(SessionSearchError, match="not known where"):
        history.restore_in_place()
    assert not (home / ".claude").exists()


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("UPDATE files SET session_id = '../x'", "not valid"),
        ("UPDATE files SET session_id = '--flag'", "not valid"),
        ("UPDATE files SET agent = '..'", "not valid"),
        ("UPDATE files SET cwd = x'00'", "not valid"),
        ("UPDATE versions SET size = -1", "not valid"),
        ("UPDATE versions SET size = 1 << 50", "expands"),
        ("UPDATE versions SET size = size + 1", "size"),
        ("UPDATE versions SET sha256 = 'f'", "checksum"),
        ("UPDATE versions SET extents = '[[1]]'", "damaged"),
        ("UPDATE versions SET extents = 7", "checksum|damaged"),
        ("UPDATE versions SET extents = '[[99999999999999999999999, 0, 5]]'", "damaged"),
        ("UPDATE blocks SET data = x'0102'", "damaged"),
        ("UPDATE blocks SET data = 'text'", "damaged"),
    ],
)
def test_bad_rows_are_named_and_passed_over(history, sql, reason):
    (complaint,) = history.ingest(tampered(sql)).unreadable
    assert any(word in complaint for word in reason.split("|"))
    assert restored(history) == {}


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("PRAGMA user_version = 99", "newer sessionsearch"),
        ("DROP TABLE forgotten; CREATE VIEW forgotten AS SELECT 'x' AS id", "no table forgotten"),
    ],
)
def test_other_formats_are_refused(history, sql, reason):
    with pytest.raises(SessionSearchError, match=reason):
        history.ingest(tampered(sql))


def test_a_truncated_archive_and_the_store_itself_are_refused(cli):
    path = archive_of("other", Claude().user("Hello"))
    path.write_bytes(path.read_bytes()[:5000])
    assert "damaged" in cli("ingest", path, status=2).stderr
    cli("ingest")
    assert "this store itself" in cli("ingest", "store", status=2).stderr


def test_a_machine_name_cannot_drive_the_terminal(history):
    history.ingest(tampered("UPDATE versions SET machine = ?", "\x1b[2Jlaptop"))
    assert history.sessions()[0].machine == "laptop"
