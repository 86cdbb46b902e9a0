"""Sessions, notes and quotations as Markdown, whose structure their text cannot break."""

import re
from collections.abc import Iterable, Iterator

from sessionsearch import marker
from sessionsearch.model import PROSE, Event, Kind, Note, Session
from sessionsearch.wording import name_of

BRIEF: tuple[Kind, ...] = ("user", "system", "thinking")
LABELS: dict[Kind, str] = {
    "user": "User",
    "assistant": "Assistant",
    "thinking": "Thinking",
    "tool_call": "Tool call",
    "tool_result": "Tool result",
    "summary": "Compaction",
    "system": "Notice",
    "note": "Note",
}


def one_line(text: str) -> str:
    """Text that cannot start a line of its own, nor open or close one of our elements."""
    return marker.defused(" ".join(text.split()))


def quoted(text: str) -> str:
    """So that a message cannot pass for a heading of the text around it."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def fenced(text: str, language: str = "") -> str:
    fence = _fence(text).ljust(3, "`")
    return f"{fence}{language}\n{text}\n{fence}"


def code_span(text: str) -> str:
    fence = _fence(text := one_line(text))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str) -> str:
    """Backticks that nothing in the text can close."""
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)


def note_line(note: Note) -> str:
    return f"- {note.created[:10]}: {one_line(note.text)}\n"


def label(event: Event) -> str:
    """Who or what the event is from, and what became of it."""
    facts = (
        f"{LABELS[event.kind]}: {event.tool}" if event.tool and event.kind not in PROSE else LABELS[event.kind],
        event.ok is False and "failed",
        event.lost and "lost to compaction",
        event.abandoned and "rolled back",
    )
    return " · ".join(fact for fact in facts if fact)


def render_event(event: Event) -> str:
    if event.kind in ("tool_call", "tool_result"):
        body = fenced(event.text, "sh" if event.action == "run" else "")
    else:
        body = quoted(event.text or "(no readable summary)")
    return f"## {label(event)} [{event.ref}]\n\n{body}\n"


def render_session(session: Session, events: Iterable[Event]) -> Iterator[str]:
    """The transcript, in pieces to be joined by line breaks."""
    facts = {
        "Session": name_of(session),
        "Agent": session.agent,
        "Project": session.project,
        "Branch": session.branch,
        "Started": session.started,
    }
    title = re.sub(r"([<\[\]`*])", r"\\\1", session.title or session.session_id)
    yield f"# {title}\n\n" + "".join(f"- {name}: {value}\n" for name, value in facts.items() if value)
    yield from (render_event(event) for event in events if event.text or event.kind == "summary")


def part(text: str, start: int, end: int) -> str:
    """A stretch of the text, saying how much is left out on each side."""
    before = f"[… {start:,} characters]\n" if start > 0 else ""
    after = f"\n[… {len(text) - end:,} more characters]" if end < len(text) else ""
    return before + text[max(start, 0) : end] + after
