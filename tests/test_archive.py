"""Raw bytes go in once, outlive their source and come back exactly."""

import os
import random
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, Codex
from workloads import busy_claude, busy_codex, contents, rewrite

from sessionsearch import SessionSearch
from sessionsearch.errors import SessionSearchError


def restored(history, *sessions):
    """The bytes of each file, its versions oldest first."""
    with tempfile.TemporaryDirectory() as folder:
        return [path.read_bytes() for path in history.restore(*sessions, to=folder)]


def test_transcripts_are_found_by_the_agents_variables_and_outlive_their_sources(cli, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    claude, codex, compressed = busy_claude(), busy_codex(), Codex().user("Pack the zeppelin")
    files = {
        f"claude/projects/p/{claude.id}.jsonl": claude.data(),
        f"claude/projects/p/{claude.id}/tool-results/a.png": bytes(range(256)),
        f"codex/sessions/2026/07/01/{codex.path().name}": codex.data(),
        f"codex/archived_sessions/{compressed.path().name}.zst": zstandard.compress(compressed.data()),
    }
    for name, data in files.items():
        rewrite(home / name, data).chmod(0o400)
    cli("ingest")
    before = cli("query", "zeppelin", "--json").stdout
    for name, data in files.items():
        assert (home / name).read_bytes() == data
        (home / name).chmod(0o600)
        (home / name).unlink()
    cli("ingest", "--rebuild")
    assert compressed.id in before
    assert cli("query", "zeppelin", "--json").stdout == before
    cli("verify")
    cli("restore", "--all", "--to", "out")
    assert {name: (home / "out" / name).read_bytes() for name in files} == files


def test_a_format_is_known_by_its_content_and_other_files_are_named(history, home):
    claude, codex = Claude().user("a"), Codex().user("b")
    claude.write(home / "loose/one.txt"), codex.write(home / "loose/two")
    (home / "loose/data.jsonl").write_text('{"a": 1}\n')
    [unreadable] = history.ingest(home / "loose").unreadable
    assert "data.jsonl: not a transcript" in unreadable
    assert {s.session_id: s.agent for s in history.sessions()} == {claude.id: "claude", codex.id: "codex"}
    with pytest.raises(SessionSearchError, match="absent: no such file"):
        history.ingest(home / "absent")


def test_only_appended_bytes_are_stored_and_a_moved_file_is_the_same_session(history):
    session = Claude().user("one")
    size = history.ingest(session.write()).new_bytes
    report = history.ingest(session.assistant("two").write())
    assert (report.new_bytes, report.events, report.rewritten) == (len(session.data()) - size, 1, 0)
    session.path().unlink()
    session.cwd = "/work/elsewhere"
    report = history.ingest(session.write())
    assert (report.new_bytes, report.events) == (0, 0)
    assert restored(history) == [session.data()]


def test_a_rewritten_or_shortened_file_loses_nothing(history):
    session = Claude().user("Start").assistant("aardvark")
    versions = [session.data(), session.data().replace(b"aardvark", b"capybara"), session.data().splitlines(True)[0]]
    assert [history.ingest(rewrite(session.path(), data)).rewritten for data in versions] == [0, 1, 1]
    history.ingest(rebuild=True)
    assert restored(history) == versions
    assert [len(history.query(word, mode="keyword")) for word in ("aardvark", "capybara", "start")] == [1, 1, 1]


def test_a_rewrite_stores_only_what_changed(history):
    session, noise = Claude(), random.Random(1)
    for _ in range(600):
        session.run("dump", noise.randbytes(4000).hex())
    history.ingest(session.write())
    before, first = history.status().archive_bytes, session.data()
    del session.records[5:7]
    history.ingest(session.user("more").write())
    assert history.status().archive_bytes < before * 1.02
    assert restored(history) == [first, session.data()]


def test_an_older_copy_never_displaces_the_whole_file(history, home):
    session = Claude().user("one")
    backup = session.data()
    history.ingest(session.assistant("two").write())
    for _ in range(2):
        assert history.ingest(rewrite(home / "backup" / session.path().name, backup)).new_bytes == 0
    assert restored(history) == [session.data()]


def test_a_last_line_counts_once_it_is_whole(history):
    session = Claude().user("one").assistant("två")
    data = session.data()
    for size, events in [(data.index("å".encode()) + 1, 1), (len(data) - 1, 1), (len(data), 0)]:
        report = history.ingest(rewrite(session.path(), data[:size]))
        assert (report.events, report.bad_lines) == (events, 0)


def test_a_bad_line_is_archived_counted_and_reported(history):
    session = Claude().user("one").assistant("two")
    data = session.data().replace(b"\n", b'\n{"type": "us\n[1]\n\xff\xfe\n', 1)
    report = history.ingest(rewrite(session.path(), data))
    assert (report.events, report.bad_lines, history.status().bad_lines) == (2, 3, 3)
    assert "the first at line 2" in report.warnings[0]
    assert restored(history) == [data]


@given(st.sampled_from([busy_claude(), busy_codex()]), st.lists(st.floats(0, 1), max_size=8))
def test_any_split_into_appends_equals_one_ingest(session, fractions):
    data = session.data()
    with tempfile.TemporaryDirectory() as name:
        folder, outcomes = Path(name), []
        for sizes in ([], sorted(int(len(data) * fraction) for fraction in fractions)):
            with SessionSearch(folder / f"store{len(outcomes)}", catch_up=False) as history:
                for size in (*sizes, len(data)):
                    history.catch_up([rewrite(folder / session.path().name, data[:size])], seconds=60)
                outcomes.append((contents(history), restored(history)))
    assert outcomes[0] == outcomes[1]


LINES = st.sampled_from([bytes([letter]) * 120 + end for letter in b"abc" for end in (b"\n", b"},")])
STATES = st.lists(LINES | st.binary(min_size=1, max_size=20), min_size=1, max_size=6).map(b"".join)


@given(
    st.lists(STATES, min_size=1, max_size=4), st.lists(st.tuples(st.integers(0, 3), st.integers(1, 800)), min_size=1)
)
def test_any_bytes_and_any_sequence_of_rewrites_restore_exactly(states, steps):
    with tempfile.TemporaryDirectory() as name, SessionSearch(Path(name, "store")) as history:
        path, seen = Path(name, Claude().path().name), []
        for number, (state, size) in enumerate(steps):
            seen.append(states[state % len(states)][:size])
            os.utime(rewrite(path, seen[-1]), (1e9 - number, 1e9 - number))  # even a clock that runs backwards
            history.catch_up([path], seconds=60)
            assert restored(history)[-1] == seen[-1]
        versions = restored(history)
        assert all(any(version.startswith(data) for version in versions) for data in seen)
        assert set(versions) <= set(seen)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("archive.db", "PRAGMA user_version = 999", "newer sessionsearch"),
        ("index.db", "PRAGMA user_version = 999", "newer sessionsearch"),
        ("archive.db", "PRAGMA user_version = 0; PRAGMA application_id = 0", "not a sessionsearch database"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(cli, home, name, change, message):
    cli("ingest", Claude().user("one").write())
    with closing(sqlite3.connect(home / "store" / name)) as db:
        db.executescript(change)
    before = {path: path.read_bytes() for path in (home / "store").iterdir()}
    for command in (["ingest"], ["ingest", "--rebuild"], ["query", "one"], ["verify"]):
        assert message in cli(*command, status=2).stderr
    assert {path: path.read_bytes() for path in (home / "store").iterdir()} == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_the_store_and_restored_files_are_private(history, home):
    umask = os.umask(0)
    try:
        history.ingest(Claude().user("one").write())
        history.restore(to=home / "out")
    finally:
        os.umask(umask)
    paths = [*home.glob("store/*"), home / "store", *home.glob("out/**/*")]
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in paths} == {(True, 0o700), (False, 0o600)}
