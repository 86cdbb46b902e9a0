"""A passage with what surrounds it."""

from msgspec import Struct

from sessionsearch.errors import NotFoundError
from sessionsearch.index import Index, ids
from sessionsearch.model import Event, Session


class Excerpt(Struct, frozen=True, kw_only=True):
    session: Session
    before: list[Event]
    event: Event
    after: list[Event]
    start: int
    end: int
    """Where the passage lies in `event.text`."""
    position: int
    """How many of the session's events come before `event`."""


def excerpt(index: Index, ref: str, context: int) -> Excerpt:
    if not (located := index.locate(ref)):
        raise NotFoundError(f"no passage has the ref {ref!r}")
    row, passage = located
    thread = ids.thread_of(row)
    first, last = ids.rows_of(thread)
    event, *after = index.events(row, last, limit=context + 1)
    span = index.db.execute("SELECT start, end FROM passages WHERE id = ? AND event = ?", (passage, row)).fetchone()
    if not span and passage != row:
        raise NotFoundError(f"{event.ref} has no passage {ref.rpartition('.')[2]}")
    start, end = span or (0, 0)
    return Excerpt(
        session=index.threads_by_id([thread])[thread].session(),
        before=list(index.events(row, first, limit=context, offset=1))[::-1],
        event=event,
        after=after,
        start=start,
        end=end,
        position=index.value("SELECT count(*) FROM events WHERE id >= ? AND id < ?", first, row),
    )
