"""Which passages hold each term, and what that alone says of a passage and its session."""

import math
from bisect import bisect_left, bisect_right
from functools import partial
from itertools import compress
from typing import NamedTuple

from sessionsearch.index import ids
from sessionsearch.model import Kind
from sessionsearch.search.query import Phrase, Term, telling
from sessionsearch.search.scope import Scope

TALK: tuple[Kind, ...] = ("user", "assistant", "note")
IS_TALK = ids.kind_among("words.rowid", TALK)
ENOUGH_CANDIDATES = 2500
"""Once rarer terms have brought this many, commoner ones only add to their scores."""
TALK_SHARE = 0.15
NEARBY, BEFORE = 15 << ids.POSITION_SHIFT, 60 << ids.POSITION_SHIFT
"""The distances at which a term counts for about a third."""


class Posting(NamedTuple):
    """Sorted ids. Talk is also kept apart, as the far larger rest would crowd it out."""

    talk: list[int]
    all: list[int]


class Presence(NamedTuple):
    held: list[list[bool]]
    """For each term, whether each passage holds it."""
    nearby: list[float]
    """The share of the query's weight that lies around each passage, fading with distance."""
    said_before: list[float]
    """The same for the talk that leads up to it."""


class Postings:
    def __init__(self, scope: Scope, terms: list[Term]) -> None:
        self.scope = scope
        self.lists = [self._fetch(term) for term in terms]
        self.size = size = sum(scope.lengths.values()) + 2
        self.mean_length = size / max(len(scope.lengths), 1)
        self.weights = _shares([t.weight * _telling(p, size) for t, p in zip(terms, self.lists, strict=True)])
        self.even_weights = _shares([term.weight for term in terms])
        self.talk = self._coverage([posting.talk for posting in self.lists])
        self.all = self._coverage([posting.all for posting in self.lists])
        self._sessions: dict[int, tuple[float, float]] = {}

    def _fetch(self, term: Term) -> Posting:
        sql = (
            f"SELECT json_group_array(rowid) FILTER (WHERE {IS_TALK}), json_group_array(rowid)"
            f" FROM words WHERE words MATCH ? AND {self.scope.passage_condition('words.rowid')}"
        )
        return Posting(*self.scope.index.id_lists(sql, term.expression, *self.scope.arguments))

    def _coverage(self, lists: list[list[int]]) -> dict[int, float]:
        """The share of the query's weight that each passage holds."""
        scores: dict[int, float] = {}
        for weight, passages in sorted(zip(self.weights, lists, strict=True), key=lambda pair: len(pair[1])):
            known = {passage: scores[passage] + weight for passage in scores.keys() & passages}
            if len(scores) < ENOUGH_CANDIDATES:
                scores.update(dict.fromkeys(passages, weight))
            scores.update(known)
        return scores

    def presence(self, passages: list[int]) -> Presence:
        """Where the terms lie, seen from each of these passages."""
        found = Presence([], [0.0] * len(passages), [0.0] * len(passages))
        for weight, posting in zip(self.weights, self.lists, strict=True):
            gaps, since_said = _gaps(posting.all, passages), _gaps(posting.talk, passages, only_back=True)
            found.held.append([not gap for gap in gaps])
            for shares, distances, reach in ((found.nearby, gaps, NEARBY), (found.said_before, since_said, BEFORE)):
                for number, distance in enumerate(distances):
                    if distance < 8 * reach:
                        shares[number] += weight * math.exp(-distance / reach)
        return found

    def session(self, thread: int) -> tuple[float, float]:
        """With the thread as the document: how much likelier its talk is to use the terms, and BM25 on all of it."""
        if thread not in self._sessions:
            first, last = ids.rows_of(thread)
            length = self.scope.lengths.get(thread, 1)
            damping = 1.2 * (0.25 + 0.75 * length / self.mean_length)
            in_talk = in_all = 0.0
            for weight, (talk, holders) in zip(self.weights, self.lists, strict=True):
                said = bisect_left(talk, last) - bisect_left(talk, first)
                count = bisect_left(holders, last) - bisect_left(holders, first)
                usual = (len(talk) + 0.5) / self.size
                in_talk += weight * math.log((said / usual + self.mean_length) / (length + self.mean_length)) / 3
                in_all += weight * count / (count + damping)
            self._sessions[thread] = in_talk, in_all
        return self._sessions[thread]

    def may_hold(self, phrase: Phrase, reach: int) -> list[int]:
        """Passages with a phrase's rarest word, and the others within `reach`: talk first, newest first."""
        distinct = list(dict.fromkeys(telling(phrase.terms)))
        rarest, *others = sorted(map(self._fetch, distinct[:20]), key=lambda posting: len(posting.all))
        passages, far = rarest.all[::-1], reach << ids.POSITION_SHIFT | ids.KIND_MASK
        for posting in others:
            if reach:
                passages = list(compress(passages, (gap <= far for gap in _gaps(posting.all, passages))))
            else:
                passages = [passage for passage in passages if _holds(posting.all, passage)]
        return sorted(passages, key=set(rarest.talk).__contains__, reverse=True)


def best(scores: dict[int, float], count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def _holds(holders: list[int], passage: int) -> bool:
    return holders[bisect_right(holders, passage) - 1] == passage


def _gaps(holders: list[int], passages: list[int], *, only_back: bool = False) -> list[int]:
    """How far each passage is from the nearest holder."""
    padded = [-1 << 62, *holders, 1 << 62]
    places = zip(passages, map(partial(bisect_right, padded), passages), strict=True)
    if only_back:
        return [passage - padded[place - 1] for passage, place in places]
    return [min(passage - padded[place - 1], padded[place] - passage) for passage, place in places]


def _telling(posting: Posting, size: int) -> float:
    """Rare words tell most, and a word that code is full of may still be rare in talk."""
    said, count = map(len, posting)
    return (_rarity(count, size) + _rarity(said, size * TALK_SHARE)) * math.pow((count + 1) / (said + 1), 0.2)


def _rarity(count: int, size: float) -> float:
    return math.log(1 + (max(size - count, 0) + 1) / (max(count, 1) + 0.5))


def _shares(values: list[float]) -> list[float]:
    total = sum(values)
    return [value / total for value in values]
