"""Cut an event's text into the passages that are searched."""

import re

from sessionsearch.model import PROSE, Kind

PROSE_CHARACTERS = 600
TOOL_CHARACTERS = 1600

BOUNDARIES = ("\n\n", "\n", ". ", "。", "; ", "，", " ")
LAST_SIGN = re.compile(r".*[^\w+/=-]", re.DOTALL)
BASE64 = re.compile(r"[A-Za-z0-9+/=_-]+")


def cut(text: str, kind: Kind) -> list[tuple[int, int]]:
    """The start and end of each passage, at the strongest boundary that leaves it at least half full."""
    size = PROSE_CHARACTERS if kind in PROSE else TOOL_CHARACTERS
    spans, start = [], 0
    while len(text) - start > size * 1.2:
        for boundary in BOUNDARIES:
            if (found := text.rfind(boundary, start + size // 2, start + size)) >= 0:
                end = found + len(boundary)
                break
        else:
            sign = LAST_SIGN.match(text, start + size // 2, start + size - 1)
            end = sign.end() if sign else start + size
        if end - start < size or not BASE64.fullmatch(text, start, end):  # nobody searches inside an image
            spans.append((start, end))
        start = end
    return [*spans, (start, len(text))] if start < len(text) else spans
