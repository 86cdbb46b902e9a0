"""Where in the history the user is looking."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from sessionsearch.api import SessionSearch
from sessionsearch.errors import NotFoundError
from sessionsearch.model import Event, Hit, Session
from sessionsearch.tui.text import pattern_of
from sessionsearch.wording import name_of

NEIGHBOURS = 30


class Place(NamedTuple):
    """A passage of a session or, without a ref, its end."""

    session: str
    """`SESSION` or `SESSION/SUBAGENT`; empty for a note."""
    project: str
    ref: str = ""
    text: str = ""
    marks: Sequence[str] = ()
    """The phrases to highlight."""

    @classmethod
    def of(cls, found: Session | Hit) -> "Place":
        if isinstance(found, Session):
            return cls(name_of(found), found.project)
        marks = tuple(found.text[start:end] for start, end in found.highlights)
        return cls(name_of(found), found.project, found.ref, found.text, marks)


class Focus(NamedTuple):
    """The passage that led to an event."""

    start: int
    end: int
    pattern: re.Pattern[str] | None


class Opening(NamedTuple):
    """What it takes to draw a place."""

    session: Session
    position: int
    events: dict[int, Event]
    focus: Focus | None
    recap: str = ""
    """Drawn after the last event."""


def recap_of(history: SessionSearch, session: Session) -> str:
    try:
        recap = history.recap(name_of(session))
    except NotFoundError:
        return ""
    return " → ".join(filter(None, (recap.summary, recap.next_action)))


def open_place(history: SessionSearch, place: Place) -> Opening:
    if not place.ref:
        session = history.session(place.session)
        first = max(session.events - NEIGHBOURS, 0)
        events = dict(enumerate(history.events(place.session, offset=first), first))
        return Opening(session, max(events, default=0), events, None)
    excerpt = history.show(place.ref, context=NEIGHBOURS)
    if excerpt.event.kind == "tool_result" and not excerpt.event.text.strip():  # so its call is what there is to see
        calls = [event for event in excerpt.before if event.kind == "tool_call" and event.call == excerpt.event.call]
        excerpt = history.show(calls[-1].ref, context=NEIGHBOURS) if calls else excerpt
    around = [*excerpt.before, excerpt.event, *excerpt.after]
    start = excerpt.event.text.find(place.text[:60]) if place.text else -1
    span = (start, start + len(place.text)) if start >= 0 else (excerpt.start, excerpt.end)
    events = dict(enumerate(around, excerpt.position - len(excerpt.before)))
    return Opening(excerpt.session, excerpt.position, events, Focus(*span, pattern_of(place.marks)))


class Cut(NamedTuple):
    """A compaction."""

    position: int
    event: Event


def compactions_of(history: SessionSearch, name: str) -> list[Cut]:
    """Those that were rolled back are left out, as `recover` leaves them out of its numbering."""
    summaries = history.events(name, kinds=["summary"]) if name else []
    return [Cut(history.show(event.ref, context=0).position, event) for event in summaries if not event.abandoned]


def nearest_prompt(history: SessionSearch, name: str, position: int, step: int) -> int | None:
    """The position of the user's first message after this one, or of the last before it."""
    prompts = history.events(name, kinds=["user"])

    def position_of(event: Event) -> int:
        return history.show(event.ref, context=0).position

    number = bisect_right(prompts, position - (step < 0), key=position_of) - (step < 0)
    return position_of(prompts[number]) if 0 <= number < len(prompts) else None
