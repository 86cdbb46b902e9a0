"""Which request each stretch of a session answers, so that a finding can be read in its context."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from sessionsearch.recovery.history import History
from sessionsearch.recovery.statements import RULE, Statement
from sessionsearch.recovery.text import joined, shortened, without_links

LOST_CHARACTERS, SIGNPOST_CHARACTERS = 120, 70


class Request(NamedTuple):
    text: str
    sentences: tuple[str, ...] = ()
    """Those that `text` holds whole."""


class Topics:
    """Only sentences that still stand name a topic, and "yes, go on" starts none."""

    def __init__(self, history: History, standing: Sequence[Statement]) -> None:
        self.history = history
        self.said = {position: list(group) for position, group in groupby(standing, lambda s: s.position)}
        self.positions = list(self.said)
        self.known = {-1: Request("")}

    def at(self, position: int) -> Request:
        start = self.positions[number - 1] if (number := bisect_right(self.positions, position)) else -1
        if start not in self.known:
            self.known[start] = self._opening(start)
        return self.known[start]

    def _opening(self, position: int) -> Request:
        asked = [without_links(said.text) for said in self.said[position][:4] if said.strength < RULE]
        limit = LOST_CHARACTERS if self.history.lost[position] else SIGNPOST_CHARACTERS
        count = next((n for n in range(len(asked), 1, -1) if len(joined(asked[:n])) <= limit), 1)
        text = shortened(joined(asked[:count]), limit)
        return Request(text, tuple(sentence for sentence in asked if sentence in text))
