"""First pass: what the user required or corrected, word for word, less what they later took back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sessionsearch.model import Event
from sessionsearch.recovery import cues
from sessionsearch.recovery.facts import Candidate
from sessionsearch.recovery.text import Sentence, one_line, sentences, size, vocabulary

TYPED_CHARACTERS = 1500
"""A longer message is mostly pasted or generated."""
MOST_SENTENCES = 400
"""Taken from each end of one message."""
RULE = 3.0
PREFERENCE = 1.5
NOT_TYPED = re.compile(r"^\W*(?:\d\d:\d\d|\d{4}-\d\d|at |error\b|warn|\w+error\b)|[{}|;]$|^//|^[$|❯⏺│=\[{<]|\t| {3}")
CLAUSE_END = re.compile(r"[,;:，]|\b(?:and|then|so|let['’]s|y|e|haz|fa[cç]a)\b")


class Statement(NamedTuple):
    """One sentence from the user."""

    text: str
    event: Event
    position: int
    part: int
    strength: float
    """How much it reads like a standing rule; from `RULE` up it is treated as one."""


def standing(events: Sequence[Event]) -> list[Statement]:
    """The user's sentences that still hold, oldest first. One that was repeated stands once, where it was last said."""
    said = [statement for position, event in enumerate(events) for statement in _statements(events, position, event)]
    repeats = Counter(statement.text.lower() for statement in said)
    latest = {statement.text.lower(): statement for statement in said}
    said = sorted(latest.values(), key=lambda statement: (statement.position, statement.part))
    kept: list[Statement] = []
    later: dict[str, list[tuple[int, str, set[str]]]] = {}
    for statement in reversed(said):
        lowered = statement.text.lower()
        subject = _subject(lowered)
        rivals = (rival for word in subject for rival in later.get(word, ())[-20:] if rival[0] > statement.position)
        if statement.strength >= 0 and not any(_overrules(text, words, lowered, subject) for _, text, words in rivals):
            insists = repeats[lowered] > 1 and len(subject) > 3
            kept.append(statement._replace(strength=statement.strength + 0.5 * insists))
        if not _is_question(lowered) or lowered.startswith(("can you", "could you")):
            for word in subject:
                later.setdefault(word, []).append((statement.position, lowered, subject))
    return kept[::-1]


def candidate(statement: Statement, age: float, *, is_essential: bool = False) -> Candidate:
    """`age` runs from 0, at the end of the session, to 1 at its start."""
    value = 0.03 * (0.3 + statement.strength) * (1.3 - age) * min(size(statement.text) / 90, 1.5)
    text, event, position, part, _ = statement
    return Candidate(
        section="user", text=text, event=event, position=position, part=part, value=value, is_essential=is_essential
    )


def strongest_first(statements: Sequence[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda statement: (-statement.strength, -statement.position, statement.part))


def _statements(events: Sequence[Event], position: int, event: Event) -> Iterator[Statement]:
    if event.kind != "user":
        return
    # Whatever the language, words that stop the agent or answer its question are meant to bind it.
    interrupts = bool(event.call) or (position > 0 and _is_interruption(events[position - 1]))
    is_typed = len(event.text) <= TYPED_CHARACTERS
    # An answer means nothing without the question that shares its line.
    found = list(enumerate(_whole_lines(sentences(event.text)) if event.call else sentences(event.text)))
    rule_at = None
    for part, (start, end, line, marked) in found[:MOST_SENTENCES] + found[MOST_SENTENCES:][-MOST_SENTENCES:]:
        raw = event.text[start:end]
        lowered = raw.lower()
        if marked in ("```", ">") or marked.startswith("#") or len(raw) > TYPED_CHARACTERS:
            continue
        strength = _wording(lowered)
        if NOT_TYPED.search(lowered) and not (is_typed and strength == RULE):
            continue
        if strength == PREFERENCE and rule_at == (line, part - 1):  # "Never do that. Use this."
            strength = RULE
        rule_at = (line, part) if strength == RULE else None
        if not strength and len(vocabulary(raw)) < 3:  # "Commit it." is not worth quoting, but it can lift a rule
            yield Statement(raw, event, position, part, -1)
            continue
        if _is_question(lowered):
            strength = min(strength, PREFERENCE) / 3
        strength += 1.0 * interrupts + 0.5 * (position < 3)
        at_edge = part < 2 or part >= len(found) - 2
        yield Statement(one_line(raw), event, position, part, strength if is_typed or at_edge else strength * 0.6)


def _whole_lines(found: Iterable[Sentence]) -> Iterator[Sentence]:
    for _, group in groupby(found, lambda sentence: sentence.line):
        line = list(group)
        yield line[0]._replace(end=line[-1].end)


def _wording(lowered: str) -> float:
    if cues.PROHIBITS.search(lowered) or cues.REQUIRES.search(lowered):
        return RULE
    return PREFERENCE if cues.PREFERS.search(lowered) or cues.CORRECTS.search(lowered) else 0.0


def _is_interruption(event: Event) -> bool:
    return event.kind == "system" and event.text.startswith(("[Request interrupted", "Turn aborted"))


def _is_question(lowered: str) -> bool:
    return lowered.endswith(("?", "？"))


def _subject(lowered: str) -> set[str]:
    """What a sentence is about, without the words that make it an order."""
    for cue in (cues.TEMPORARY, cues.NEGATION, cues.REQUIRES, cues.PERMITS, cues.CORRECTS):
        lowered = cue.sub(" ", lowered)
    return vocabulary(lowered)


def _overrules(new: str, new_subject: set[str], old: str, old_subject: set[str]) -> bool:
    """Whether a later sentence lifts or replaces an earlier one. In doubt both stay, and their order decides."""
    common = new_subject & old_subject
    shared = len(common) / len(old_subject)
    if shared < 0.3 or cues.ADDS.search(new):
        return False
    if not cues.PROHIBITS.search(old):
        if cues.PROHIBITS.search(new) and new_subject == old_subject:
            return True
        is_about_it = len(common) >= max(min(2, len(old_subject) - 1), 0.3 * len(new_subject))
        return shared >= 0.5 and is_about_it and bool(cues.CORRECTS.search(new) or cues.RELEASES.search(new))
    if not cues.RELEASES.search(new) and (cues.PROHIBITS.search(new) or cues.EXCEPTS.search(new)):
        return False
    permits = bool(cues.PERMITS.search(new))
    if cues.TEMPORARY.search(old):  # "don't commit yet" ends with any order to commit
        openings = (_subject(clause).intersection(old_subject) for clause in _openings(new))
        return (permits and (shared >= 0.5 or common == new_subject)) or any(openings)
    if permits:  # leave to push one branch is not leave to push another
        return shared == 1 or (shared >= 0.6 and common == new_subject)
    return new_subject == old_subject and bool(cues.CORRECTS.search(new))


def _openings(lowered: str) -> Iterator[str]:
    """The first word of each clause, which is the verb of an order."""
    for clause in CLAUSE_END.split(cues.NEGATION.sub(" ", lowered)):
        yield from clause.split()[:1]
