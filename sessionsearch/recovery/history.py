"""A session's events, split into what the model still sees and what it does not."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from sessionsearch.errors import NotFoundError
from sessionsearch.index import Index, Thread, ids
from sessionsearch.model import KINDS, PROSE, Event, Kind
from sessionsearch.recovery.text import plain_line, vocabulary
from sessionsearch.search.sessions import lineage


class History:
    def __init__(self, events: list[Event], lost: list[bool], summary: str = "", *, known: str = "") -> None:
        """`known` is any other text that the reader of the facts will have."""
        self.events, self.lost, self.summary = events, lost, summary
        kept = [event.text for event, is_lost in zip(events, lost, strict=True) if not is_lost and event.kind in PROSE]
        self._survivors = [summary, known, *kept]

    @classmethod
    def after_compaction(cls, events: list[Event], number: int | None) -> "History":
        """The session from its start until the compaction after this one. With none, as if one came now."""
        compactions = [position for position, event in enumerate(events) if event.kind == "summary"]
        if number is not None and not 0 < number <= len(compactions):
            raise NotFoundError(f"there is no compaction {number}: the session has {len(compactions)}")
        if not compactions:
            return cls(events, [True] * len(events))
        number = number or len(compactions)
        events = events[: compactions[number]] if number < len(compactions) else events
        lost = [event.dropped_by is not None and event.dropped_by <= number for event in events]
        return cls(events, lost, events[compactions[number - 1]].text)

    @cached_property
    def surviving_text(self) -> str:
        return plain_line("\n".join(dict.fromkeys(self._survivors))).lower()

    @cached_property
    def surviving_words(self) -> set[str]:
        return vocabulary(self.surviving_text)

    def survived(self, text: str) -> bool:
        return plain_line(text).lower().rstrip(".!。") in self.surviving_text


def live_events(index: Index, thread: Thread, kinds: Sequence[Kind] = KINDS) -> list[Event]:
    """A thread's events, less the turns that were rolled back."""
    return [event for event in index.events(*ids.rows_of(thread.id), kinds) if not event.abandoned]


def ancestors(index: Index, thread: Thread) -> Iterator[tuple[Thread, str]]:
    """The sessions that this one descends from, nearest first, each with the time at which its child began."""
    for session_id in lineage(index, thread)[1:]:
        for parent in index.threads("session_id = ? AND subagent = ''", session_id, limit=1):
            yield parent, thread.started or "A"
            thread = parent
