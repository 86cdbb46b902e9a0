"""Hits, laid out for reading."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sessionsearch.cli.output import age, styled, titled
from sessionsearch.model import Hit, Session
from sessionsearch.wording import project_name, short_id

if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch

INDENT = "    "
MOST_LINES = 8
WIDEST = 120


def reopening(history: "SessionSearch", session: Session) -> str:
    command = shlex.join(history.reopen_command(session))
    return f"cd {shlex.quote(session.cwd)} && {command}" if session.cwd not in ("", os.getcwd()) else command  # noqa: PTH109


def render_hits(history: "SessionSearch", hits: Sequence[Hit]) -> str:
    """Hits under their sessions, in the order of each session's best."""
    width = min(shutil.get_terminal_size().columns, WIDEST) if sys.stdout.isatty() else None
    blocks = []
    for session_id in dict.fromkeys(hit.session_id for hit in hits):
        own = [hit for hit in hits if hit.session_id == session_id]
        session = history.session(session_id) if session_id else None
        facts = project_name(own[0].project), own[0].agent, age(own[0].timestamp), short_id(session_id)
        lines = [titled(session.title, *facts) if session else titled("Notes")]
        for hit in own:
            lines += [_heading(hit), *_body(hit, width)]
        if session:
            lines.append(styled(f"  ↳ {reopening(history, session)}", dim=True))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _heading(hit: Hit) -> str:
    parts = (
        styled(hit.kind.replace("_", " "), fg="green"),
        styled(hit.ref, dim=True),
        hit.subagent and styled("subagent", dim=True),
        hit.lost and styled("✂ lost to compaction", fg="magenta"),
        hit.abandoned and styled("rolled back", fg="red"),
    )
    return "  " + "  ".join(part for part in parts if part)


def _body(hit: Hit, width: int | None) -> list[str]:
    """In a terminal, the wrapped lines around the first match; in a pipe, all of the text."""
    spans = list(_line_spans(hit.text, width - len(INDENT) if width else len(hit.text)))
    count = MOST_LINES if width else len(spans)
    matches = [sum(start < last and end > first for first, last in hit.highlights) for start, end in spans]
    first = max(range(max(len(spans) - count, 0) + 1), key=lambda line: sum(matches[line : line + count]))
    lines = [INDENT + _highlighted(hit, *span) for span in spans[first : first + count]]
    return [*lines, INDENT + styled("…", dim=True)] if first + count < len(spans) else lines


def _line_spans(text: str, width: int) -> Iterator[tuple[int, int]]:
    for line in re.finditer(r"[^\n]*\S", text):
        start, end = line.span()
        while end - start > width:
            space = text.rfind(" ", start + width // 2, start + width + 1)
            yield start, space if space > 0 else start + width
            start = space + 1 if space > 0 else start + width
        yield start, end


def _highlighted(hit: Hit, start: int, end: int) -> str:
    parts: list[str] = []
    for first, last in hit.highlights:
        if first < end and last > start:
            first, last = max(first, start), min(last, end)
            parts += (hit.text[start:first], styled(hit.text[first:last], fg="yellow", bold=True))
            start = last
    return "".join((*parts, hit.text[start:end])).expandtabs(2)
