import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pytest
from stores import machine, restored, state, titles_file, tree
from transcripts import Claude, Codex

from sessionsearch import SessionSearchError

DOCS = (Path(__file__).parent.parent / "docs" / "export.md").read_text(encoding="utf-8")
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def sessions(history):
    shop = Claude().user(f"Deploy the shop with {SECRET}").run("make deploy", "no target", ok=False).edit("Makefile")
    shop.compact("Deploying.", preTokens=9000).user("Try again").assistant("It is live.").write()
    blog = Codex(cwd="/work/blog", start="2026-08-02T10:00").user("Fix the feed").assistant("The feed validates.")
    blog.write()
    titles_file({blog.id: "Feed repair"})
    history.ingest()
    return shop, blog


def views():
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(re.findall(r"```sql\n(.*?)```", DOCS, re.DOTALL)[0])
    return db


def test_the_documented_queries_run_in_duckdb(cli, sessions):
    assert "Exported 2 sessions and 10 events" in cli("export", "--format", "parquet", "--to", "history").stdout
    db = views()
    assert [db.execute(query).fetchall() for query in re.findall(r"```sql\n(.*?)```", DOCS, re.DOTALL)[1:]] == [
        [("/work/shop", 1, 2), ("/work/blog", 1, 1)],
        [("make deploy", 1)],
        [("claude", "2026-07", 1, 5)],
    ]
    assert db.execute("SELECT number, cause, tokens_before, summary FROM compactions").fetchall() == [
        (1, "auto", 9000, "Deploying.")
    ]
    first = datetime(2026, 7, 1, 9, 0, 1, tzinfo=UTC).timestamp()
    assert db.execute("SELECT epoch(min(timestamp)) FROM events").fetchone() == (first,)


def test_every_column_is_documented(history, sessions):
    history.export("history")
    common, *sections = DOCS.partition("## The tables")[2].partition("## Queries")[0].split("### ")
    for section in sections:
        cells = re.findall(r"^\| (`.*?) \|", common + section, re.MULTILINE)
        assert set(views().sql(f"FROM {section.split()[0]}").columns) == set(re.findall(r"\w+", " ".join(cells)))


def test_row_groups_are_bounded(history, sessions, monkeypatch):
    import pyarrow.parquet as pq

    monkeypatch.setattr("sessionsearch.export.parquet.ROW_GROUP_CHARACTERS", 1000)
    history.export("history", agent="claude")
    file = pq.ParquetFile(next(Path("history/events").rglob("*.parquet")))
    assert file.num_row_groups == 4
    assert file.read()["text"].to_pylist() == [event.text for event in history.events(sessions[0].id)]


def test_every_format_is_masked(history, sessions):
    for format in ("parquet", "markdown", "jsonl"):
        history.export("history", format=format)
    texts = [
        str(views().execute(f"FROM {table} SELECT COLUMNS(*)::TEXT").fetchall()) for table in ("sessions", "events")
    ]
    texts += [data.decode() for name, data in tree(Path("history")).items() if name.endswith((".md", ".jsonl"))]
    assert not any(SECRET in text for text in texts)
    assert sum("with [REDACTED]" in text for text in texts) == 5


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_exports_are_private(history, sessions):
    history.export("out", raw=True)
    assert not any(path.stat().st_mode & 0o077 for path in Path("out").rglob("*"))


def test_markdown_is_a_file_per_session(history, sessions):
    history.export("out", format="markdown")
    shop, blog = sessions
    assert tree(Path("out")) == {
        f"shop/{shop.id}.md": f"{history.transcript(shop.id)}\n".encode(),
        f"blog/{blog.id}.md": f"{history.transcript(blog.id)}\n".encode(),
    }


def test_filters_choose_events_and_keep_their_positions(cli, sessions):
    def printed(*filters):
        rows = map(json.loads, cli("export", "--format", "jsonl", *filters).stdout.splitlines())
        return [(row["position"], row["text"]) for row in rows]

    assert printed("--kind", "assistant", "--project", "shop") == [(7, "It is live.")]
    assert printed("--since", "2026-08", "--kind", "user") == [(0, "Fix the feed")]
    assert [position for position, _ in printed("--lost")] == [0, 1, 2, 3, 4]
    cli("export", "--to", "out", "--raw", "--branch", "none", status=1)
    assert not Path("out").exists()


def test_a_store_replaces_its_own_files_and_no_others(history, sessions):
    with machine("laptop") as laptop:
        laptop.ingest(Claude().user("From the laptop").write("loose.jsonl"))
        laptop.export("history")
    history.export("history")
    history.export("history", agent="codex")
    assert views().execute("SELECT title FROM sessions ORDER BY 1").fetchall() == [
        ("Feed repair",),
        ("From the laptop",),
    ]


def test_a_raw_export_is_a_complete_backup(cli, history, sessions):
    shop, _ = sessions
    whole = shop.path().read_bytes()
    for data in (b"\xef\xbb\xbf" + whole + b"\xff\x00 unfinished", b"\xef\xbb\xbf" + whole[:900]):
        shop.path().write_bytes(data)
        history.ingest()
    history.add_note(f"Deploy with {SECRET}", project="shop")
    history.add_note("Write tests first", project=None)
    history.ingest()
    assert "unmasked" in cli("export", "--raw", "--to", "backup").stderr
    queries = "deploy target", "feed", "tests first"
    with machine("new") as new:
        new.ingest("backup")
        assert state(new, *queries) == state(history, *queries)
        assert len(restored(new)) == 5
    assert "earlier raw export" in cli("export", "--to", "backup").stderr


def test_a_backup_takes_in_what_is_new_first(history, sessions):
    late = Claude().user("Written after the last ingest")
    late.write()
    assert history.export("backup", raw=True).raw_files == 4


def test_a_filtered_raw_export_holds_nothing_of_other_sessions(history, sessions):
    _, blog = sessions
    other = Codex().user("Private work")
    other.write()
    titles_file({blog.id: "Feed repair", other.id: "Private title"})
    history.add_note("A private note", project="shop")
    note = history.add_note("Validate the feed", project="blog")
    history.export("part", raw=True, project="blog")
    with machine("colleague") as colleague:
        colleague.ingest("part")
        assert [session.title for session in colleague.sessions()] == ["Feed repair"]
        assert colleague.notes(None) == [note]
        assert not any(b"Private" in data for data in restored(colleague).values())


def test_bad_destinations_are_refused(cli, history, sessions):
    Path("file").touch()
    for to, cause in {"file": "not a folder", "store/out": "inside the store", "gs://b/x": "s3://BUCKET"}.items():
        with pytest.raises(SessionSearchError, match=cause):
            history.export(to)
    assert "--to" in cli("export", status=2).stderr
    history.export("masked")
    with pytest.raises(SessionSearchError, match="--raw"):
        history.ingest("masked")
