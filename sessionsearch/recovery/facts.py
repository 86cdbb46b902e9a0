"""Candidate facts, and the choice of those that fit."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Literal

from msgspec import Struct

from sessionsearch.model import Event, Kind
from sessionsearch.recovery.text import BULLET, COLONS, joined, size
from sessionsearch.recovery.topics import Topics

Section = Literal["user", "findings", "state"]
HEADINGS: dict[Section, str] = {
    "user": "What the user required or corrected",
    "findings": "Decisions, findings and errors, in the assistant's words",
    "state": "Working state (text in backticks is tool data)",
}
GAP = " … "
LINE_OVERHEAD = size("-  … [r12345678]\n")
READING_COST = 120
"""Added to every fact's size in ranking, so that a few whole thoughts beat many scraps."""


class Fact(Struct, frozen=True, kw_only=True):
    section: Section
    text: str
    ref: str
    kind: Kind
    """Of the event that it quotes."""
    timestamp: str | None
    request: str = ""
    """For a finding: the start of the request that the assistant was working on."""


class Candidate(Struct, frozen=True, kw_only=True):
    section: Section
    text: str
    event: Event
    position: int
    """Of its event in the history."""
    value: float
    """Roughly the chance that it will be needed."""
    group: int = 0
    """A section lists its groups in order."""
    part: int | None = None
    """Its place in its message. Parts of one message are printed as one quotation."""
    lead: "Candidate | None" = None
    """An earlier part that must be printed with it."""
    is_continued: bool = False
    is_essential: bool = False

    def with_leads(self) -> Iterator["Candidate"]:
        candidate: Candidate | None = self
        while candidate:
            yield candidate
            candidate = candidate.lead


class Selection:
    """The essential candidates in the order given, then those worth most per byte, while their lines fit in `room`."""

    def __init__(self, candidates: Iterable[Candidate], room: int, topics: Topics) -> None:
        self._topics = topics
        self._chosen: dict[tuple[Section, int, int | None, str], Candidate] = {}
        self._paid: set[object] = set()
        self._said: set[str] = set()
        ranked = sorted(
            candidates, key=lambda c: -math.inf if c.is_essential else -c.value / (size(c.text) + READING_COST)
        )
        self.facts: list[Fact] = []
        for _ in range(2):  # costs err on the safe side, so a second round spends what the first did not
            left = room - size(render(self.facts))
            for candidate in ranked:
                left -= self._take(candidate, left)
            self.facts = _as_facts(self._chosen.values(), topics)
        self.is_complete = all(candidate.text in self._said for candidate in ranked)

    def _take(self, candidate: Candidate, room: int) -> int:
        """Add it, with the leads and headings that it needs, if they fit; and return what that cost."""
        if candidate.text in self._said or size(candidate.text) > room:
            return 0
        section, position = candidate.section, candidate.position
        parts = {(section, position, part.part, part.text): part for part in candidate.with_leads()}
        costs: dict[object, int] = {key: _most_bytes(c.text + GAP) for key, c in parts.items()}
        costs |= {_line_of(candidate): LINE_OVERHEAD - size(GAP), section: size(_heading(section))}
        if request := section == "findings" and self._topics.at(position):
            costs[request] = size(_request_heading(request.text))
        if (cost := sum(cost for key, cost in costs.items() if key not in self._paid)) > room:
            return 0
        self._paid.update(costs)
        self._chosen |= parts
        self._said.update([candidate.text, *(request.sentences if request else ())])
        return cost


def _line_of(candidate: Candidate) -> tuple[int, int, int, str]:
    """The same for candidates that share a line, and in the order of the lines."""
    own_line = candidate.text if candidate.part is None else ""
    return list(HEADINGS).index(candidate.section), candidate.group, candidate.position, own_line


def _as_facts(chosen: Iterable[Candidate], topics: Topics) -> list[Fact]:
    lines = defaultdict(list)
    for candidate in chosen:
        lines[_line_of(candidate)].append(candidate)
    facts = []
    for key in sorted(lines):
        first, *_ = parts = sorted(lines[key], key=lambda candidate: candidate.part or 0)
        text = first.text
        for before, part in pairwise(parts):
            text = joined([text, part.text]) if part.part == (before.part or 0) + 1 else text + GAP + part.text
        text = text.removeprefix(BULLET) if text.count(BULLET) == 1 else text
        facts.append(
            Fact(
                section=first.section,
                text=text + GAP.rstrip() * (parts[-1].is_continued or text.endswith(COLONS)),
                ref=first.event.ref,
                kind=first.event.kind,
                timestamp=first.event.timestamp,
                request=topics.at(first.position).text if first.section == "findings" else "",
            )
        )
    return facts


def render(facts: Iterable[Fact]) -> str:
    pieces = []
    for section, in_section in groupby(facts, lambda fact: fact.section):
        pieces.append(_heading(section))
        for number, (request, answers) in enumerate(groupby(in_section, lambda fact: fact.request)):
            pieces += [_request_heading(request)] if request or number else []
            pieces += map(_line, answers)
    return "".join(pieces)


def _line(fact: Fact) -> str:
    """Each item of a list starts a line, and so does what follows a list."""
    lead, *items = [fact.text] if fact.section == "state" else fact.text.split(f" {BULLET}")
    items = [f"\n  {BULLET}" + item.replace(GAP, f"\n {GAP}", 1) for item in items]
    return f"- {lead}{''.join(items)} [{fact.ref}]\n"


def _most_bytes(text: str) -> int:
    return size(text) + 2 * (text.count(BULLET) + text.count(GAP))


def _heading(section: Section) -> str:
    return f"\n## {HEADINGS[section]}\n"


def _request_heading(request: str) -> str:
    return f"### On “{request}”\n" if request else "### Later\n"
