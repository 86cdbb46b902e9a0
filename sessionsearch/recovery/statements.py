"""The user's messages as statements, each rated by how much it reads like a standing rule."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sessionsearch.markdown import one_line
from sessionsearch.model import Event
from sessionsearch.recovery import cues
from sessionsearch.recovery.pasted import without_pastes
from sessionsearch.recovery.text import (
    COLONS,
    FULL_STOPS,
    SPECIFIC,
    Sentence,
    joined,
    only_goes_on,
    sentences,
    size,
    vocabulary,
)

RULE = 3.0
PREFERENCE = 1.5
ASIDE = -1.0
"""Not worth quoting, like "Commit it." or "Go on with step 7", but able to lift a rule."""
TYPED_CHARACTERS = 1500
"""A longer message is mostly pasted or generated."""
BRIEF_CHARACTERS = 12_000
"""A longer one is not even a brief, but a document or a log."""
LONGEST_LEAD = 120
MOST_SENTENCES = 400
"""Taken from each end of one message."""
LONGEST_ACKNOWLEDGEMENT = 160
NOT_TYPED = re.compile(
    r"^\W*(?:\d\d:\d\d|\d{4}-\d\d|at |error\b|warn|\w+error\b)|[{}|;]$|^//|^\"\w+\": |^[$|❯⏺│=\[{<]|\t| {3}"
)
REPORTED = re.compile(rf"""(?:{cues.PASTES.pattern})(?::? ?["“`][^"”`]*["”`]?|[:：][^,;，]*)""")
"""A program's words inside the user's sentence."""


class Statement(NamedTuple):
    """A sentence, with any others that it cannot do without."""

    text: str
    event: Event
    position: int
    part: int
    strength: float
    is_item: bool


def statements(events: Sequence[Event]) -> Iterator[Statement]:
    for position, event in enumerate(events):
        if event.kind == "user":
            yield from _of_message(event, position, _emphasis(events, position))


def is_question(text: str) -> bool:
    return bool(cues.ASKS.search(text[-12:]))


def _of_message(event: Event, position: int, emphasis: float) -> Iterator[Statement]:
    is_typed = len(event.text) <= TYPED_CHARACTERS
    found = list(sentences(event.text))
    found = without_pastes(event.text, found[:MOST_SENTENCES] + found[MOST_SENTENCES:][-MOST_SENTENCES:])
    found = list(_whole(event, found))
    rule_at = None
    for part, sentence, lead in _with_leads(event, found):
        raw = event.text[sentence.start : sentence.end]
        if sentence.marked in ("```", ">") or len(raw) > TYPED_CHARACTERS:
            continue
        lowered = raw.lower()
        is_pasted = sentence.marked.startswith("#") or NOT_TYPED.search(lowered)
        if is_pasted and not lead and not (is_typed and _wording(lowered) == RULE):
            continue
        strength = _wording(lowered)
        if lead and (strength < RULE or cues.PROHIBITS.search(lead.lower())):
            raw = joined([lead, raw])
        if lead or (strength == PREFERENCE and rule_at == (sentence.line, part - 1)):  # "Never do that. Use this."
            strength = RULE
        rule_at = (sentence.line, part) if strength == RULE else None
        if strength < RULE and (only_goes_on(raw) or (not strength and _is_scrap(raw))):
            strength = ASIDE
        elif is_question(lowered):
            strength = min(strength, PREFERENCE) / 3
        elif is_typed:
            strength += emphasis
        elif 2 <= part < len(found) - 2 and not _is_plain_order(event, lowered, lead):
            strength *= 0.6
        is_item = _is_item(sentence) and (part == 0 or found[part - 1].line != sentence.line)
        yield Statement(one_line(raw), event, position, part, strength, is_item)


def _with_leads(event: Event, found: Sequence[Sentence]) -> Iterator[tuple[int, Sentence, str]]:
    """Each item of a list like "Never do these:" comes with that line, which is then not given alone."""
    lead = ""
    for part, sentence in enumerate(found):
        if lead and _is_item(sentence):
            yield part, sentence, lead
            continue
        text = event.text[sentence.start : sentence.end]
        introduces = text.rstrip("*").endswith(COLONS) or sentence.marked.startswith("#")
        has_list = not _is_item(sentence) and any(map(_is_item, found[part + 1 : part + 2]))
        if introduces and has_list and size(text) < LONGEST_LEAD and _wording(text.lower()) == RULE:
            lead = text + ":" * (not text.rstrip("*").endswith(COLONS))
        else:
            yield part, sentence, (lead := "")


def _is_scrap(text: str) -> bool:
    return len(vocabulary(text)) < 3 - bool(SPECIFIC.search(text))


def _is_item(sentence: Sentence) -> bool:
    return sentence.marked[:1] not in ("", "#", "`", ">")


def _is_plain_order(event: Event, lowered: str, lead: str) -> bool:
    """In the middle of a long brief, only what starts as an order keeps its full strength."""
    return len(event.text) <= BRIEF_CHARACTERS and bool(
        lead or cues.PROHIBITS.match(lowered) or cues.REQUIRES.match(lowered)
    )


@lru_cache(maxsize=4096)
def _wording(lowered: str) -> float:
    lowered = REPORTED.sub("", lowered)
    if cues.PROHIBITS.search(lowered) or cues.REQUIRES.search(lowered):
        return RULE
    return PREFERENCE if cues.PREFERS.search(lowered) or cues.CORRECTS.search(lowered) else 0.0


def _emphasis(events: Sequence[Event], position: int) -> float:
    """Signs, in any language, that words are meant to bind the agent: they stop it, answer it, or need only a nod."""
    before = events[position - 1] if position else None
    interrupts = before and before.kind == "system" and before.text.startswith(("[Request interrupted", "Turn aborted"))
    after = [event for event in events[position + 1 : position + 5] if event.kind not in ("thinking", "system")]
    is_acknowledged = (
        [event.kind for event in after[:2]] in (["assistant"], ["assistant", "user"], ["assistant", "summary"])
        and size(after[0].text) <= min(LONGEST_ACKNOWLEDGEMENT, size(events[position].text) + 20)
        and not is_question(after[0].text)
    )
    return 1.0 * bool(interrupts or events[position].call or is_acknowledged) + 0.4 * (position < 3)


def _whole(event: Event, found: Iterable[Sentence]) -> Iterator[Sentence]:
    """Sentences, joined wherever one alone would change its meaning."""
    held: Sentence | None = None
    for sentence in found:
        if held and _continues(event, held, sentence):
            held = held._replace(end=sentence.end, line=sentence.line)
            continue
        if held:
            yield held
        held = sentence
    if held:
        yield held


def _continues(event: Event, held: Sentence, sentence: Sentence) -> bool:
    before, text = event.text[held.start : held.end], event.text[sentence.start : sentence.end]
    if len(before) > TYPED_CHARACTERS // 2 or "```" in (held.marked, sentence.marked):
        return False
    if sentence.line == held.line:
        points_back = cues.POINTS_BACK.search(text.lower()) and _wording(text.lower()) == RULE
        # An answer means nothing without the question that shares its line.
        return bool(event.call or cues.QUALIFIES.match(text.lower()) or (points_back and len(vocabulary(text)) < 3))
    is_next_line = event.text.count("\n", held.end, sentence.start) == 1 and not sentence.marked
    is_wrapped = text[0].islower() or (text[0] in '`"(' and held.end - event.text.rfind("\n", 0, held.end) > 50)
    return is_next_line and is_wrapped and not before.endswith(FULL_STOPS) and not NOT_TYPED.search(before)
