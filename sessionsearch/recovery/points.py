"""An assistant's message as points that can be quoted alone, each with the line that introduces it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct

from sessionsearch.markdown import code_span
from sessionsearch.recovery import cues
from sessionsearch.recovery.text import BULLET, COLONS, joined, plain_line, sentences, size

WHOLE_THOUGHT = 300
"""A point takes in the next sentence or list item until it has this many bytes."""
LONGEST_POINT = 480
LONGEST_CODE = 160
LONGEST_ANNOUNCEMENT = 130

CLIENT_MARKUP = re.compile(r"::[\w-]+\{.*|(?:</?[\w-]+[^<>]*>)+")

Form = Literal["heading", "prose", "item", "code"]


class Point(Struct, eq=False):
    text: str
    form: Form
    part: int
    """Consecutive where nothing lies between two points."""
    lead: "Point | None"
    """The heading, outer item or "as follows:" that it makes no sense without."""
    is_continued: bool = False
    """Whether its list goes on."""


def points(text: str) -> list[Point]:
    found: list[Point] = []
    open_leads: list[tuple[int, Point]] = []
    part = 0
    for form, depth, said in lines(text):
        last = found[-1] if found and found[-1].part == part else None
        while open_leads and open_leads[-1][0] >= depth:
            open_leads.pop()
        lead = open_leads[-1][1] if open_leads else None
        if form == "prose" and last and last.text.endswith(COLONS) and not said[0].endswith(COLONS):
            lead = last
        if form == "code":
            if last and last.text.endswith(COLONS) and size(said[0]) <= LONGEST_CODE:
                last.text += f" {said[0]}"
            else:
                part += 1
            continue
        if is_sibling := last and last.form == form == "item" and last.lead is lead:
            last.is_continued = True
        part += bool(last and last.form == "item" and form != "item")
        current = last if is_sibling and not said[-1].endswith(COLONS) else None
        for sentence in said:
            if is_filler(sentence, form):
                current, part = None, part + 1
            elif current and _belongs_with(current.text, sentence):
                current.text, current.is_continued = joined([current.text, sentence]), False
            else:
                lead = current if form == "item" and current and not sentence.startswith(BULLET) else lead
                found.append(current := Point(sentence, form, part := part + 1, lead))
        if current and (form == "item" or current.text.endswith(COLONS)):
            open_leads.append((depth, current))
    return found


def lines(text: str) -> Iterator[tuple[Form, int, list[str]]]:
    """Each line's form, depth and sentences. A code block counts as one line, and a table's rows as items."""
    for _, group in groupby(sentences(text), lambda s: "```" if s.marked == "```" else s.line):
        first, *_ = line = list(group)
        if first.marked == "```":
            yield "code", 99, [code_span(text[first.start : line[-1].end])]
            continue
        said = [plain_line(text[sentence.start : sentence.end]) for sentence in line]
        raw = text[first.start : line[-1].end]
        if CLIENT_MARKUP.fullmatch(raw) or not any(map(str.isalnum, raw)):  # markup for the client, or a ruler
            continue
        if first.marked.startswith("#") or (raw.startswith("**") and raw.find("**", 2) == len(raw) - 2 < 80):
            yield "heading", 0, [joined(said).rstrip(".:：") + ":"]
        elif first.marked not in ("", ">") or raw.startswith("|"):
            indent = first.start - len(first.marked) - text.rfind("\n", 0, first.start)
            yield "item", 1 + indent // 2, [BULLET + said[0].strip("| "), *said[1:]]
        else:
            yield "prose", 0, said


def is_filler(sentence: str, form: Form) -> bool:
    """An interjection, or an announcement of the next step that gives no reason for it."""
    if size(sentence) > 2 * LONGEST_POINT or not sentence:
        return True
    if form != "prose":
        return False
    lowered = sentence.lower()
    if (sentence.endswith("!") and size(sentence) < 25) or cues.EXCLAIMS.fullmatch(lowered.rstrip(".!")):
        return True
    is_short = size(sentence) < LONGEST_ANNOUNCEMENT
    return is_short and bool(cues.NARRATES.search(lowered)) and not cues.GIVES_REASON.search(lowered)


def _belongs_with(before: str, sentence: str) -> bool:
    if size(before) + size(sentence) > LONGEST_POINT or (sentence.endswith(COLONS) and size(before) > 40):
        return False
    return size(before) < WHOLE_THOUGHT or bool(cues.LEANS_BACK.match(sentence.lower()))
