"""Candidate facts, and the choice of those that fit."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Literal

from msgspec import Struct

from sessionsearch.model import Event, Kind
from sessionsearch.recovery.text import size

Section = Literal["user", "findings", "state"]
HEADINGS: dict[Section, str] = {
    "user": "What the user required or corrected",
    "findings": "Decisions, findings and errors, in the assistant's words",
    "state": "Working state (text in backticks is tool data)",
}
LINE_OVERHEAD = len("-  [r12345678]\n")
READING_COST = 50
"""Added to every fact's size in ranking, so that a few whole thoughts beat many scraps."""
GAP = " … "


class Fact(Struct, frozen=True, kw_only=True):
    section: Section
    text: str
    ref: str
    kind: Kind
    """Of the event that it quotes."""
    timestamp: str | None


class Candidate(Struct, frozen=True, kw_only=True):
    section: Section
    text: str
    event: Event
    position: int
    """Of its event in the history."""
    value: float
    """Roughly the chance that it will be needed."""
    part: int | None = None
    """Its place in its message. Parts of one message are printed as one quotation."""
    is_essential: bool = False


def choose(candidates: Iterable[Candidate], room: int) -> list[Candidate]:
    """The essential ones in the order given, then those worth most per byte, while their lines fit in `room`."""
    ranked = sorted(
        candidates, key=lambda c: (0, 0) if c.is_essential else (1, -c.value / (size(c.text) + READING_COST))
    )
    chosen: list[Candidate] = []
    sections: set[Section] = set()
    quoted: set[tuple[Section, int]] = set()
    texts: set[str] = set()
    for candidate in ranked:
        joins = candidate.part is not None and (candidate.section, candidate.position) in quoted
        cost = size(candidate.text) + (size(GAP) if joins else LINE_OVERHEAD)
        cost += 0 if candidate.section in sections else size(f"\n## {HEADINGS[candidate.section]}\n")
        if cost <= room and candidate.text not in texts:
            room -= cost
            chosen.append(candidate)
            sections.add(candidate.section)
            texts.add(candidate.text)
            if candidate.part is not None:
                quoted.add((candidate.section, candidate.position))
    return chosen


def as_facts(chosen: Iterable[Candidate]) -> list[Fact]:
    """By section, and in time order within each."""
    lines: dict[tuple[int, int, str], list[Candidate]] = defaultdict(list)
    for candidate in chosen:
        own_line = candidate.text if candidate.part is None else ""
        lines[list(HEADINGS).index(candidate.section), candidate.position, own_line].append(candidate)
    facts = []
    for key in sorted(lines):
        first, *_ = parts = sorted(lines[key], key=lambda candidate: candidate.part or 0)
        text = first.text + "".join((" " if b.part == (a.part or 0) + 1 else GAP) + b.text for a, b in pairwise(parts))
        event = first.event
        facts.append(Fact(section=first.section, text=text, ref=event.ref, kind=event.kind, timestamp=event.timestamp))
    return facts


def render(facts: Iterable[Fact]) -> str:
    return "".join(
        f"\n## {HEADINGS[section]}\n" + "".join(map(line, group))
        for section, group in groupby(facts, lambda fact: fact.section)
    )


def line(fact: Fact) -> str:
    return f"- {fact.text} [{fact.ref}]\n"
