"""The mark on text that sessionsearch gives to an agent, by which it is known when it comes back in a transcript."""

import re

TAG = "sessionsearch"
OPENING = re.compile(rf'<{TAG}-(?:recovered|resume|notes|results|task)(?: from="([^"<>\s]{{1,200}})")?>')
ANY_TAG = re.compile(rf"<(/?){TAG}-")
LINE_END = re.compile(r"[ \t]*(?:[\r\n]|\\[rn])")
"""As it is, or as JSON writes it."""
MOST_BYTES = 9500
"""What one hook or tool may give an agent. At 10,000 the clients cut it."""
INTERNAL_VARIABLE = "SESSIONSEARCH_INTERNAL"
"""Set for the programs that `--llm` runs, so that our hooks stay out of them."""


def wrap(kind: str, text: str, source: str = "") -> str:
    """`kind` is one of those in `OPENING`. A session that is given text `from` another descends from it."""
    attribute = f' from="{source}"' if source else ""
    return f"<{TAG}-{kind}{attribute}>\n{text}\n</{TAG}-{kind}>"


def defused(text: str) -> str:
    """Text that can neither open nor close one of our elements."""
    return re.sub(rf"(?i)<(?=\s*/?\s*{TAG})", "‹", text) if "<" in text else text


def unwrap(text: str) -> tuple[str, str]:
    """The text without our elements, and the session that they name as their source."""
    kept, position, source = [], 0, ""
    for opening in OPENING.finditer(text):
        if opening.start() < position or not _is_ours(text, opening):
            continue
        kept.append(text[position : opening.start()])
        source = opening[1] or source
        closing = text.find(f"</{TAG}-", opening.end())
        position = (text.find(">", closing) + 1 if closing >= 0 else 0) or len(text)
    return "".join((*kept, text[position:])).strip() if kept else text, source


def _is_ours(text: str, opening: re.Match[str]) -> bool:
    """Whether it is more than a mention. Ours starts a line, ends it, and is closed.

    Any one of these can be missing: clients put words before our text, join its lines, or cut it short.
    """
    starts_line = not opening.start() or text[opening.start() - 1] == "\n"
    following = ANY_TAG.search(text, opening.end())
    is_closed = bool(following and following[1])
    return starts_line + bool(LINE_END.match(text, opening.end())) + is_closed >= 2
