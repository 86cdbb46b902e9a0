"""Take sessions and events out of the index."""

from collections.abc import Iterable

from sessionsearch.database import json_list
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.index import ids
from sessionsearch.index.catalog import Index


def can_remove(index: Index) -> bool:
    """False if the index has vectors, and this Python cannot load the extension that deletes them."""
    from sessionsearch.index.vectors import Vectors

    try:
        if index.remembered("vectors"):
            Vectors(index)
    except ModelUnavailableError:
        return False
    return True


def remove_sessions(index: Index, session_ids: Iterable[str], still_read: Iterable[int]) -> None:
    """Delete their rows, and the bookmarks of all versions but `still_read`. Call `can_remove` first."""
    db = index.db
    with index.writing():
        for thread in index.threads("session_id IN (SELECT value FROM json_each(?))", json_list(session_ids)):
            _remove_rows(index, *ids.rows_of(thread.id), with_vectors=bool(index.remembered("vectors")))
            db.execute("DELETE FROM touched WHERE thread = ?", (thread.id,))
            db.execute("DELETE FROM threads WHERE id = ?", (thread.id,))
        kept = json_list(still_read)
        for table in ("streams", "states"):
            db.execute(f"DELETE FROM {table} WHERE version NOT IN (SELECT value FROM json_each(?))", (kept,))


def remove_event(index: Index, event: int) -> None:
    """Its vectors stay until `drop_remains`, and lead to no passage, so this needs no extension."""
    end = ids.rows_of(ids.thread_of(event))[1]
    last = index.value("SELECT max(id) FROM passages WHERE id BETWEEN ?1 AND ?2 AND event = ?1", event, end)
    _remove_rows(index, event, last or event, with_vectors=False)


def _remove_rows(index: Index, first: int, last: int, *, with_vectors: bool) -> None:
    passages = index.rows("SELECT id FROM passages WHERE id BETWEEN ? AND ?", first, last)
    for table in ("words", "vectors", "embeddings") if with_vectors else ("words",):
        index.db.executemany(f"DELETE FROM {table} WHERE rowid = ?", passages)
    for table in ("events", "bodies", "passages", "unembedded"):
        index.db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", (first, last))


def drop_remains(index: Index) -> None:
    """Deleted notes leave their vectors, and FTS5 keeps the words of deleted rows until it merges their segment."""
    with index.writing():
        index.db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT id FROM passages)")
        if index.remembered("vectors") and can_remove(index):
            orphans = index.db.execute("SELECT rowid FROM vectors WHERE rowid NOT IN (SELECT id FROM passages)")
            index.db.executemany("DELETE FROM vectors WHERE rowid = ?", orphans.fetchall())
        index.db.execute(
            f"DELETE FROM threads WHERE session_id = '' AND id NOT IN (SELECT id >> {ids.THREAD_SHIFT} FROM events)"
        )
        index.db.execute("INSERT INTO words (words) VALUES ('optimize')")
