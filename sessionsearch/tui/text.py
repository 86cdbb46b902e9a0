"""Styled lines. Text only ever enters them as plain text, never as markup."""

import io
import re
from collections.abc import Iterable
from datetime import datetime

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from sessionsearch.markdown import LABELS
from sessionsearch.model import Hit, Kind, Session
from sessionsearch.wording import counted, local_time, project_name, short_id

MATCH = "reverse not dim yellow on black"  # reversed, so that it still shows under NO_COLOR
LOST = "magenta"
COLOURS: dict[Kind, str] = {"user": "blue", "assistant": "green", "summary": LOST, "note": "blue"}
YEARLESS_DAYS = 300
CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
THEME = {
    "markdown.code": "cyan",
    "markdown.block_quote": "italic",
    "markdown.link": "blue",
    "markdown.link_url": "dim",
    "markdown.table.border": "dim",
    "markdown.table.header": "bold",
    **{f"markdown.h{level}": "bold" for level in range(1, 7)},
}
console = Console(file=io.StringIO(), width=80, theme=Theme(THEME), markup=False, emoji=False, legacy_windows=False)


def one_line(text: str) -> str:
    return " ".join(text.translate(CONTROLS).split())


def wrapped(text: Text, width: int, most: int | None = None) -> list[Text]:
    """At most `most` lines, the last ending in an ellipsis if more would follow."""
    lines = list(text.wrap(console, max(width, 2), overflow="fold", tab_size=4))
    if most is not None and len(lines) > most:
        lines[most - 1 :] = [clipped(lines[most - 1] + lines[most] + "…", width)]
    return lines


def clipped(text: Text, width: int) -> Text:
    text = text.copy()
    text.expand_tabs(4)
    text.truncate(max(width, 1), overflow="ellipsis")
    return text


def indented(lines: Iterable[Text], margin: Text | str = "  ") -> list[Text]:
    return [Text.assemble(margin, line) for line in lines]


def hanging(lines: list[Text], bullet: Text | str = "") -> list[Text]:
    return [*indented(lines[:1], bullet), *indented(lines[1:])]


def spread(left: Text, right: Text, width: int) -> Text:
    """One at each end of a line. The left gives way."""
    left = clipped(left, width - right.cell_len - 2)
    return Text.assemble(left, " " * (width - left.cell_len - right.cell_len), right)


def dotted(*parts: Text | str | None) -> Text:
    """Facts in a row. Those with no style of their own are dim."""
    return Text.assemble((" · ", "dim")).join(Text(one_line(p), "dim") if isinstance(p, str) else p for p in parts if p)


def when(timestamp: str | None, *, with_time: bool = False) -> str:
    """In local time, and the less exactly the longer ago."""
    if not (moment := local_time(timestamp)):
        return ""
    today = datetime.now().date()
    days = (today - moment.date()).days
    if 0 <= days < 7:
        return f"{moment:%a %H:%M}" if days else f"{moment:%H:%M}"
    year = "" if 0 <= days < YEARLESS_DAYS else f" {moment.year}"
    return f"{moment.day} {moment:%b}{year}" + (f" {moment:%H:%M}" if with_time else "")


def project_of(project: str) -> Text:
    return Text.assemble((one_line(project_name(project)), "cyan"))


def title_of(session: Session | Hit) -> Text:
    return Text(one_line(session.title) or ("Untitled" if session.session_id else "Notes"), "bold")


def facts_of(session: Session) -> Text:
    return dotted(
        project_of(session.project),
        session.branch,
        session.agent + (" subagent" if session.subagent else ""),
        counted(session.prompts, "prompt") if session.prompts else None,
        short_id(session.session_id),
    )


def kind_label(kind: Kind) -> Text:
    return Text(LABELS[kind].lower(), COLOURS.get(kind, "dim"))


def fate(*, lost: bool, abandoned: bool) -> Text:
    return dotted(Text("✂ lost" * lost, LOST), Text("rolled back" * abandoned, "red"))


def pattern_of(phrases: Iterable[str]) -> re.Pattern[str] | None:
    """Finds these phrases again after Markdown has been rendered and lines have been wrapped."""
    words = {tuple(re.findall(r"[^\W_]+", phrase)) for phrase in phrases} - {()}
    options = [r"[\W_]*".join(map(re.escape, phrase)) for phrase in sorted(words, key=lambda p: -len("".join(p)))]
    # Only a Latin word has to start at a boundary: many scripts have none.
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?i:{'|'.join(options)})") if options else None
