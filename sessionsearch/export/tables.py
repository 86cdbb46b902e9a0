"""The rows of the three tables. docs/export.md describes every column."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from sessionsearch.export.selection import Selection
from sessionsearch.index import Index, Thread, ids
from sessionsearch.model import Compaction, Event

Row = dict[str, Any]

OWNER = {"session_id": "text", "subagent": "text", "project": "text"}
COLUMNS = {
    "sessions": OWNER
    | dict.fromkeys(("title", "cwd", "branch", "machine", "parent"), "text")
    | dict.fromkeys(("started", "ended"), "time")
    | dict.fromkeys(("events", "prompts", "compactions"), "integer"),
    "events": OWNER
    | {"position": "integer", "timestamp": "time"}
    | dict.fromkeys(("ref", "kind", "text", "branch", "tool", "call_id", "action", "command"), "text")
    | {"files": "texts", "ok": "boolean", "lost": "boolean", "dropped_by": "integer", "abandoned": "boolean"},
    "compactions": OWNER
    | dict.fromkeys(("position", "number", "tokens_before", "events_dropped"), "integer")
    | {"timestamp": "time", "ref": "text", "cause": "text", "summary": "text"},
}
"""Each table's columns and their types. Rows also have `agent`, by which Parquet files are partitioned."""


def rows(selection: Selection, thread: Thread) -> Iterator[tuple[str, Row]]:
    """Every row of one thread, with the name of its table."""
    session = structs.asdict(thread.session())
    yield "sessions", session
    owner = {name: session[name] for name in (*OWNER, "agent")}
    compactions = _compactions(selection.index, thread)
    for position, event in selection.events(thread):
        place = owner | {"position": position, "timestamp": event.timestamp, "ref": event.ref}
        yield "events", place | _event(event)
        if event.ref in compactions:
            yield "compactions", place | compactions[event.ref]


def _event(event: Event) -> Row:
    return {
        "kind": event.kind,
        "text": event.text,
        "branch": event.branch or None,
        "tool": event.tool or None,
        "call_id": event.call or None,
        "action": event.action or None,
        "command": event.command or None,
        "files": event.files,
        "ok": event.ok,
        "lost": event.lost,
        "dropped_by": event.dropped_by,
        "abandoned": event.abandoned,
    }


def _compactions(index: Index, thread: Thread) -> dict[str, Row]:
    """Those that were not rolled back, by the ref of their summary."""
    rows = ids.rows_of(thread.id)
    dropped = dict(
        index.db.execute("SELECT dropped_by, count(*) FROM events WHERE id BETWEEN ? AND ? GROUP BY 1", rows)
    )
    found: dict[str, Row] = {}
    for event in index.events(*rows, ["summary"]):
        if isinstance(event.effect, Compaction) and not event.abandoned:
            found[event.ref] = {
                "number": len(found) + 1,
                "tokens_before": event.effect.tokens_before,
                "events_dropped": dropped.get(len(found) + 1, 0),
                "cause": event.effect.trigger or None,
                "summary": event.text or None,
            }
    return found
