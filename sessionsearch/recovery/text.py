"""Sentences, words and byte budgets, in any script."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sessionsearch.index.words import UNSPACED, spaced
from sessionsearch.markdown import one_line
from sessionsearch.recovery import cues
from sessionsearch.stopwords import STOPWORDS

WORD = re.compile(r"[^\W_]+")
NUMBER = re.compile(r"\d+")
LINE = re.compile(r"^[ \t]*(?:(```|~~~).*|(#{1,6} |[-*+•] |\d{1,2}[.)] |>)?[ \t]*(\S.*))", re.MULTILINE)
SENTENCE_END = re.compile(
    r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<![#*] \d\.)(?<!\*\d\.)"
    r"[*_\"”)]{0,3}(?=\s)|[。！？]+[”」』）]*|`[^`]{1,200}`"
)
LINK = re.compile(r"\[([^\[\]]{1,200})\]\((?!https?:)[^()\s]{1,500}\)")
WEB_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
BOLD = re.compile(r"(`[^`]*`)|(?<![\w/*])\*\*(?![\s/*])|(?<![\s/*])\*\*(?![/*])")
SPECIFIC = re.compile(r"`|\d|\w[._/]\w|[a-z][A-Z]")
"""Code, a number, a path or an identifier."""
CUT_MARK = " […] "
BULLET = "• "
FULL_STOPS = tuple(".!?。！？")
COLONS = (":", "：")
ENDS_UNSPACED = re.compile("[。！？：；][”」』）]*$")


class Sentence(NamedTuple):
    start: int
    end: int
    line: int
    marked: str
    """What its line starts with: a heading's, list item's or quotation's mark, or ``` inside a code block."""


def sentences(text: str) -> Iterator[Sentence]:
    in_code = False
    for number, line in enumerate(LINE.finditer(text)):
        if line[1]:
            in_code = not in_code
            continue
        start, end = line.span(3)
        marked = "```" if in_code else (line[2] or "").strip()
        for stop in () if in_code else SENTENCE_END.finditer(text, start, end):
            if not stop[0].startswith("`"):
                yield Sentence(start, stop.end(), number, marked)
                start = stop.end()
                while start < end and text[start].isspace():
                    start += 1
        if start < end:
            yield Sentence(start, end, number, marked)


def joined(pieces: Iterable[str]) -> str:
    """Sentences as running text. Chinese and Japanese put no space between them."""
    text = ""
    for piece in filter(None, pieces):
        runs_on = not text or (ENDS_UNSPACED.search(text[-4:]) and not piece.startswith(BULLET))
        text += piece if runs_on else f" {piece}"
    return text


def only_goes_on(request: str) -> bool:
    """Whether it says no more than "yes" or "go on with step 7"."""
    return len(request) < 80 and not WORD.search(cues.GOES_ON.sub(" ", request.lower()))


def vocabulary(text: str) -> set[str]:
    """The words that carry meaning, cut short so that most inflections agree."""
    words = set(WORD.findall(spaced(text.lower(), singles=False))) - STOPWORDS
    return {word[:5].rstrip("es") or word if word.isalpha() else word for word in words}


def wording(sentence: str) -> str:
    """The same for a sentence that is said again, whatever its case and its last mark."""
    return sentence.lower().rstrip(".!。！,; ")


def plain_line(text: str) -> str:
    """`one_line`, without bold marks or the targets of links to local files."""
    text = LINK.sub(r"\1", text) if "](" in text else text
    return one_line(BOLD.sub(r"\1", text) if "**" in text else text)


def without_links(text: str) -> str:
    return WEB_LINK.sub(r"\1", text)


def size(text: str) -> int:
    return len(text.encode())


def cut_middle(text: str, limit: int) -> str:
    """At most `limit` bytes: half from the start and half from the end, or only the start if the mark will not fit."""
    data = text.encode()
    if len(data) <= limit:
        return text
    if (room := limit - size(CUT_MARK)) < 0:
        return data[: max(limit, 0)].decode(errors="ignore")
    head, tail = data[: room // 2], data[len(data) - (room - room // 2) :]
    return head.decode(errors="ignore") + CUT_MARK + tail.decode(errors="ignore")


def shortened(text: str, characters: int) -> str:
    """At most so many characters, cut between words where there are any."""
    if len(text) <= characters:
        return text
    space = text.rfind(" ", characters // 2, characters)
    return text[: space if space > 0 else characters - 1].rstrip(",;: ") + "…"


def count_words(text: str) -> int:
    """In scripts without spaces, a word is about two characters."""
    return max(len(text.split()), sum(map(len, UNSPACED.findall(text))) // 2 if not text.isascii() else 0)


def clipped(text: str, words: int) -> str:
    kept = " ".join(text.split()[:words])
    limit = 2 * words if count_words(kept) > words else 9 * words
    return shortened(kept if kept == text else kept.rstrip(",;:") + "…", limit)
