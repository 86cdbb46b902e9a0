"""An event of a transcript, drawn: messages as Markdown, edits as diffs, and tool output folded."""

import difflib
import re

from rich.text import Text

from sessionsearch.markdown import LABELS
from sessionsearch.model import Event, Kind
from sessionsearch.tui.listing import Block
from sessionsearch.tui.places import Focus
from sessionsearch.tui.prose import code, prose
from sessionsearch.tui.text import (
    COLOURS,
    MATCH,
    clipped,
    dotted,
    fate,
    indented,
    one_line,
    spread,
    when,
    wrapped,
)
from sessionsearch.wording import counted

FOLDED_LINES: dict[Kind, int] = {"tool_call": 3, "tool_result": 2, "thinking": 2, "system": 2, "summary": 4}
DIFF_LINES = 12
FOLDED_CHARACTERS, UNFOLDED_CHARACTERS = 5000, 100_000
AROUND_TOOL_PASSAGE = 200
FOCUS_LINES = 4
NO_SUMMARY = "The agent kept no readable summary."
REPLACEMENT = re.compile(
    r"^(?:edits: )?old_string: (.*?)(?:\nnew_string: (.*?))?(?=\n(?:old_string|replace_all): |\Z)", re.M | re.S
)
CONTENT = re.compile(r"^content: (.*?)(?=\nfile_path: |\Z)", re.M | re.S)
PATCH_FRAME = re.compile(r"^\*\*\* (?:Begin|End) Patch$", re.M)
UNIFIED_DIFF = re.compile(r"^(?:diff --git |@@ -\d)", re.M)


def entry(event: Event, width: int, *, is_unfolded: bool = False, focus: Focus | None = None) -> Block:
    is_tool = event.kind in ("tool_call", "tool_result")
    if not (event.text.strip() or event.kind == "summary" or event.ok is False):
        return Block([])
    body = _body(event, width - 4 * is_tool, is_unfolded, focus)
    if is_tool:
        body = indented(body, Text("  │ ", "red" if event.ok is False else "dim"))
    # A result hangs under its call, unless it is what was looked for.
    hangs = event.kind == "tool_result" and not focus and bool(body)
    heading = [] if hangs else [_heading(event, width)]
    line = 0
    if focus and focus.pattern:
        body, line = _marked(body, focus.pattern)
    line = 0 if line < FOCUS_LINES else line + len(heading)
    return Block([*heading, *body], [] if hangs else [Text()], line)


def _heading(event: Event, width: int) -> Text:
    if event.kind == "tool_call":
        files = ", ".join(path.removeprefix(f"{event.cwd}/") for path in event.files)
        left = Text.assemble(("  ▸ ", "dim"), (one_line(event.tool), "bold"), " ", (one_line(files), "cyan"))
    else:
        label = "✂ " * (event.kind == "summary") + LABELS[event.kind] + " · failed" * (event.ok is False)
        left = Text(label, f"bold {COLOURS.get(event.kind, 'dim')}")
    time = when(event.timestamp, with_time=True) if event.kind in ("user", "summary", "note") else None
    return spread(left, dotted(fate(lost=event.lost, abandoned=event.abandoned), time), width)


def _body(event: Event, width: int, is_unfolded: bool, focus: Focus | None) -> list[Text]:
    text, language = _source(event, focus)
    if not text.strip():
        return [Text(NO_SUMMARY, "dim")] * (event.kind == "summary")
    most = DIFF_LINES if event.action == "edit" and event.kind == "tool_call" else FOLDED_LINES.get(event.kind)
    if most and not (is_unfolded or focus):
        return _folded(event.kind, text, language, width, most)
    start, end = _window(text, event.kind, is_unfolded, focus if text is event.text else None)
    part = text[start:end].strip("\n")
    if language == "markdown":
        lines = prose("```\n" * (text.count("```", 0, start) % 2) + part, width)
    else:
        lines = wrapped(code(part, language), width)
    before = _omitted(start, "character") if start else []
    return [*before, *lines, *(_omitted(len(text) - end, "more character") if text[end:].strip() else [])]


def _folded(kind: Kind, text: str, language: str, width: int, most: int) -> list[Text]:
    lines = [line for line in text.split("\n") if line.strip()]
    most += len(lines) == most + 1
    shown = "\n".join(line[: 4 * width] for line in lines[:most])
    shown = shown.replace("**", "") if language == "markdown" else shown
    styled = code(shown, language) if kind == "tool_call" or language == "diff" else Text(shown, "dim")
    rest = _omitted(len(lines) - most, "more line") if len(lines) > most else []
    return [*(clipped(line, width) for line in styled.split("\n")), *rest]


def _omitted(count: int, noun: str) -> list[Text]:
    return [Text(f"⋯ {counted(count, noun)}", "dim italic")]


def _window(text: str, kind: Kind, is_unfolded: bool, focus: Focus | None) -> tuple[int, int]:
    """The stretch of a text to show: whole lines, where they are short."""
    room = UNFOLDED_CHARACTERS if is_unfolded else FOLDED_CHARACTERS
    if not focus:
        start, end = 0, room
    elif kind in ("tool_call", "tool_result") and not is_unfolded:
        start, end = focus.start - AROUND_TOOL_PASSAGE, focus.end + AROUND_TOOL_PASSAGE
    else:
        start, end = (0, room) if focus.end <= room else (focus.start - room // 2, focus.end + room // 2)
    start, end = max(start, 0), min(end, len(text))
    line_start = text.rfind("\n", max(start - AROUND_TOOL_PASSAGE, 0), start) + 1
    line_end = text.find("\n", end, end + AROUND_TOOL_PASSAGE)
    return line_start or start, max(line_end, end)


def _source(event: Event, focus: Focus | None) -> tuple[str, str]:
    """The text to draw, and its language."""
    if event.kind in ("assistant", "thinking", "summary"):
        return event.text, "markdown"
    if event.kind == "tool_result":
        return event.text, "diff" if UNIFIED_DIFF.search(event.text, 0, FOLDED_CHARACTERS) else ""
    if event.action == "edit":
        is_beyond_fold = focus and focus.end > FOLDED_CHARACTERS  # a diff would move the passage out of sight
        diff = "" if is_beyond_fold or len(event.text) > UNFOLDED_CHARACTERS else _as_diff(event.text)
        return (diff, "diff") if diff else (event.text, "diff" if PATCH_FRAME.search(event.text) else "")
    return event.text, "bash" if event.action == "run" else ""


def _as_diff(arguments: str) -> str:
    """The change that an editing tool's arguments describe, if they are of a known shape."""
    if PATCH_FRAME.search(arguments):
        patch = PATCH_FRAME.sub("", arguments).strip("\n")
        is_one_file = patch.startswith("*** ") and "\n*** " not in patch  # which the heading names
        return patch.partition("\n")[2].removeprefix("@@\n") if is_one_file else patch
    changes = REPLACEMENT.findall(arguments) or [("", content) for content in CONTENT.findall(arguments)]
    lines = []
    for old, new in changes:
        lines += list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=len(arguments)))[3:]
    return "\n".join(lines)


def _marked(lines: list[Text], pattern: re.Pattern[str]) -> tuple[list[Text], int]:
    """The lines with the pattern highlighted, and the one from which most of its matches are in sight."""
    whole = Text("\n").join(lines)
    plain = whole.plain
    found: list[tuple[int, str]] = []
    for match in pattern.finditer(plain):
        whole.stylize(MATCH, *match.span())
        found.append((plain.count("\n", 0, match.start()), match[0].lower()))

    def in_sight(number: int) -> int:
        return len({text for line, text in found[number : number + 20] if line < found[number][0] + FOCUS_LINES})

    return list(whole.split("\n", allow_blank=True)), found[max(range(len(found)), key=in_sight)][0] if found else 0
