"""Mark earlier events as lost or abandoned when a compaction or rollback arrives."""

from sessionsearch.database import json_list
from sessionsearch.index import ids
from sessionsearch.index.catalog import Index, Thread
from sessionsearch.model import Compaction, Event, Eviction, Rollback

IS_RESULT = ids.kind_among("id", ["tool_result"])
IS_SUMMARY = ids.kind_among("id", ["summary"])


def apply(index: Index, thread: Thread, row: int, event: Event) -> None:
    effect = event.effect
    if effect is None and (event.timestamp or event.kind != "tool_result"):
        return
    first, _ = ids.rows_of(thread.id)
    if isinstance(effect, Compaction):
        thread.compactions += 1
        index.db.execute(
            "UPDATE events SET dropped_by = ? WHERE id >= ? AND id < ? AND dropped_by IS NULL AND NOT abandoned"
            " AND key NOT IN (SELECT value FROM json_each(?))",
            (thread.compactions, first, row, json_list(effect.kept)),
        )
    elif isinstance(effect, Eviction):
        index.db.execute(
            f"UPDATE events SET dropped_by = 0 WHERE id >= ? AND id < ? AND dropped_by IS NULL AND {IS_RESULT}"
            " AND call IN (SELECT value FROM json_each(?))",
            (first, row, json_list(effect.calls)),
        )
    elif isinstance(effect, Rollback):
        _roll_back(index, thread, row, effect)
    elif not event.call:  # output kept in a file of its own takes after its preview, which has the same key
        index.db.execute(
            "UPDATE events SET (timestamp, branch, dropped_by, abandoned) = (p.timestamp, p.branch, p.dropped_by,"
            " p.abandoned) FROM (SELECT * FROM events WHERE id >= ? AND id < ?2 AND key = ?) p WHERE events.id = ?2",
            (first, row, event.key),
        )


def _roll_back(index: Index, thread: Thread, row: int, rollback: Rollback) -> None:
    first, _ = ids.rows_of(thread.id)
    edge = "max(id) + 1" if rollback.keep else "min(id)"
    start = index.value(f"SELECT {edge} FROM events WHERE id >= ? AND id < ? AND key = ?", first, row, rollback.key)
    if start is None:
        return
    index.db.execute("UPDATE events SET abandoned = 1, dropped_by = NULL WHERE id >= ? AND id < ?", (start, row))
    compactions = index.value(
        f"SELECT count(*) FROM events WHERE id >= ? AND id < ? AND {IS_SUMMARY} AND NOT abandoned", first, row
    )
    if compactions < thread.compactions:  # undoing a compaction brings back what it dropped
        thread.compactions = compactions
        index.db.execute(
            "UPDATE events SET dropped_by = NULL WHERE id >= ? AND id < ? AND dropped_by > ?", (first, row, compactions)
        )
