"""A damaged index is rebuilt; damage to the archive is named, and mended where a source remains."""

import random
import sqlite3
from contextlib import closing

import pytest
from transcripts import Claude
from workloads import busy_claude, busy_codex, contents, rewrite

from sessionsearch import SessionSearch
from sessionsearch.errors import DamagedError

PAGE = 16384


def answers(**options):
    with SessionSearch(**options) as history:
        return contents(history), history.query("fix the café"), history.status().events


@pytest.fixture
def sound(history):
    """What an undamaged store answers. Its sources are gone."""
    paths = [busy_claude().write(), busy_codex().write()]
    history.ingest()
    history.close()
    for path in paths:
        path.unlink()
    return answers()


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[: len(data) // 2], lambda data: b""])
@pytest.mark.parametrize("command", [["ingest"], ["ingest", "--rebuild"], ["query", "café"], ["verify"]])
def test_a_ruined_index_is_rebuilt(sound, cli, home, damage, command):
    index = home / "store/index.db"
    index.write_bytes(damage(index.read_bytes()))
    cli(*command)
    assert answers() == sound


def test_damage_to_any_page_of_the_index_is_mended_when_it_is_met(sound, home, warnings):
    index, noise = home / "store/index.db", random.Random(1)
    data = index.read_bytes()
    for start in range(0, len(data), PAGE):
        index.write_bytes(data[:start] + noise.randbytes(PAGE) + data[start + PAGE :])
        assert answers(warn=warnings.append) == sound, f"page {start // PAGE}"
    assert any("rebuilding" in warning for warning in warnings)


def test_verify_rebuilds_an_index_whose_damage_no_query_has_met(sound, history, home):
    with closing(sqlite3.connect(home / "store/index.db")) as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'states'").fetchone()
    with (home / "store/index.db").open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"junk" * 99)
    assert ["index.db" in name for name in history.verify().mended] == [True]
    assert history.verify().mended == []
    assert answers() == sound


def test_the_index_of_another_archive_is_not_believed(sound, history, home):
    (home / "store/archive.db").unlink()
    session = Claude().user("new")
    history.ingest(session.write())
    assert [found.session_id for found in history.sessions()] == [session.id]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE blocks SET data = CAST(substr(data, 1, 40) || 'junk' || substr(data, 45) AS BLOB) WHERE id = 1",
        "UPDATE blocks SET data = 'junk' WHERE id = 1",
        "DELETE FROM blocks WHERE id = 1",
        "UPDATE versions SET extents = '[[' WHERE id = 1",
    ],
)
def test_a_damaged_block_is_named_and_mended_from_its_source(cli, history, home, damage):
    session, other = busy_claude(), Claude().user("unharmed")
    history.ingest(session.write())
    history.ingest(other.write())
    history.close()  # two copies of SQLite in one process do not see each other's locks
    with closing(sqlite3.connect(home / "store/archive.db")) as db:
        db.executescript(damage)
    rewrite(session.path(), b"something else")
    assert f"damaged: claude/projects/-work-shop/{session.id}" in cli("verify", status=2).stderr
    with pytest.raises(DamagedError, match=session.id):
        history.restore(to=home / "out")
    assert [path.read_bytes() for path in home.glob("out/**/*.jsonl")] == [other.data()]
    assert session.id in history.ingest(rebuild=True).warnings[0]
    archived = session.data()
    session.assistant("It has grown since").write()
    assert "mended: claude/" in cli("verify").stderr
    assert history.restore(session.id, to=home / "out")[0].read_bytes() == archived
    assert history.events(session.id)[0].text == "Fix the café"


def test_a_ruined_archive_is_reported_and_left_as_it_is(sound, cli, home):
    archive = home / "store/archive.db"
    data = archive.read_bytes()
    for damaged in (b"junk" * 999, data[:4096] + b"junk" * ((len(data) - 4096) // 4)):
        archive.write_bytes(damaged)
        for command in (["ingest"], ["query", "café"], ["verify"], ["restore", "--all", "--to", "out"]):
            assert "archive.db is damaged" in cli(*command, status=2).stderr
        assert archive.read_bytes() == damaged
        assert (home / "store/index.db").exists()
