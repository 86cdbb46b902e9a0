"""Sessions as Markdown."""

import re
from collections.abc import Iterable, Iterator

from sessionsearch.model import PROSE, Event, Kind, Session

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


def fenced(text: str, language: str = "") -> str:
    """A code block that its content cannot close."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+", text)), 0)
    return f"{fence}{language}\n{text}\n{fence}"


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
    else:  # quoted, so that a message cannot pass for a heading of the transcript
        body = "\n".join(f"> {line}".rstrip() for line in (event.text or "(no readable summary)").split("\n"))
    return f"## {label(event)} [{event.ref}]\n\n{body}\n"


def render_session(session: Session, events: Iterable[Event]) -> Iterator[str]:
    """The transcript, in pieces to be joined by line breaks."""
    facts = {
        "Session": "/".join(filter(None, (session.session_id, session.subagent))),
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
