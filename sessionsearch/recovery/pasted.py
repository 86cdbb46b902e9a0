"""The lines of a user's message that a program wrote, and that so are not the user's words."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from sessionsearch.recovery import cues
from sessionsearch.recovery.text import COLONS, Sentence

LOGGED = re.compile(
    r"\W?(?:\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d[t ]\d)|\[(?:warn\w*|error|info|debug|fatal)\]|\$ \w|traceback \("
    r"|(?:error|fatal|hint|remote|panic|[\w.]+(?:error|exception|warning))(?:\[\w+\])?: |npm (?:warn|err)"
    r"|\S+\.\w+:\d+(?::\d+)?: (?:error|warning)"
)
ANNOUNCES = re.compile(f"(?:{cues.PASTES.pattern}) ?[:：]$")
WARNS = re.compile(r"(?:warn(?:ing)?|info|debug|notice)\b|you (?:must|need to|may need)\b")
"""How programs talk, and sometimes people."""


def without_pastes(text: str, found: Sequence[Sentence]) -> list[Sentence]:
    """A paste runs from its announcement, or its first log line, to the next blank line."""
    lines = [list(group) for _, group in groupby(found, lambda sentence: sentence.line)]
    paragraphs = [lines[:1]]
    for before, line in pairwise(lines):
        if text.count("\n", before[-1].end, line[0].start) > 1 and not _announces(_lowered(text, before)):
            paragraphs.append([])
        paragraphs[-1].append(line)
    kept = []
    for paragraph in paragraphs:
        paste = _paste([_lowered(text, line) for line in paragraph], is_last=paragraph is paragraphs[-1])
        kept += [s for number, line in enumerate(paragraph) for s in line if number not in paste or s.marked]
    return kept


def _paste(lines: Sequence[str], *, is_last: bool) -> range:
    starts = [number + 1 for number, line in enumerate(lines) if _announces(line)]
    if any(map(LOGGED.match, lines)):
        starts.append(next(number for number, line in enumerate(lines) if _is_machine_like(line)))
    start, end = min(starts, default=len(lines)), len(lines)
    # People often type on straight after what they pasted.
    while end > start + 1 and not _is_machine_like(line := lines[end - 1]):
        if not ((is_last and end == len(lines)) or cues.PROHIBITS.match(line) or cues.REQUIRES.match(line)):
            break
        end -= 1
    return range(start, end)


def _lowered(text: str, line: Sequence[Sentence]) -> str:
    return text[line[0].start : line[-1].end].lower().rstrip()


def _announces(line: str) -> bool:
    return line.endswith(COLONS) and bool(ANNOUNCES.search(line[-80:]))


def _is_machine_like(line: str) -> bool:
    return bool(LOGGED.match(line) or WARNS.match(line))
