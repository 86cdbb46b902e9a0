"""Gather the few hundred passages that are worth reading closely.

An answer often shares no word with its question, but it lies in the right session, next to a passage that does.
So the first matches are used to find sessions, and those are searched again, by meaning and by position.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from sessionsearch.database import json_list
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.model import Kind
from sessionsearch.search.postings import TALK, Postings, best
from sessionsearch.search.query import Phrase, Query

if TYPE_CHECKING:
    from sessionsearch.search.meaning import Meaning

POOL = 300
MOST_OF_A_SIZE = 5
"""Further passages of one thread and one size are probably repeats."""
DEPTHS = (1.5, 1.0, 0.7)
"""How closely each of the best sessions is searched again."""
LITERAL_SCAN = 300
SYMBOL_SCAN = 20_000
"""Symbols are not indexed, so text that depends on them is looked for in this many passages."""


class Candidates:
    def __init__(self, query: Query, postings: Postings, meaning: "Meaning | None", limit: int) -> None:
        self.query, self.postings, self.scope, self.index = query, postings, postings.scope, postings.scope.index
        self.meaning, self.scale = meaning, max(1, limit // 10 + (limit > 10))

    def exact(self) -> list[Passage]:
        """Passages that hold every quoted phrase."""
        holders = [self._may_hold(phrase, len(phrase.text) // 300 + 1) for phrase in self.query.phrases if phrase.terms]
        passages = holders[0] if holders else self._may_hold(self.query.phrases[0], 0)
        talk, coverage = self.postings.talk, self.postings.all
        passages = sorted(
            set(passages).intersection(*holders), key=lambda p: (p in talk, coverage.get(p, 0), p), reverse=True
        )
        found = self._verified(_spread(passages), self.query.phrases, 100 * self.scale)
        return sorted({*found, *(self._literal() if self.query.whole not in self.query.phrases else ())})

    def gather(self) -> list[Passage]:
        scale = self.scale
        said, coverage = self.postings.talk, self.postings.all
        talk = list(self._pool(best(said, len(said))))
        sizes = self._pool(filterfalse(said.__contains__, best(coverage, len(coverage))))
        # Long tool output holds many words by chance.
        rest = sorted(sizes, key=lambda passage: -coverage[passage] / (sizes[passage] + 200) ** 0.25)
        chosen = {*talk[: 35 * scale], *rest[: 25 * scale], *_spread(talk)[: 20 * scale], *_spread(rest)[: 10 * scale]}
        if self.meaning:
            chosen.update(best(self.meaning.nearest, 30 * scale))
        threads = self._best_threads(chosen)
        for thread, depth in zip(threads, DEPTHS, strict=False):
            first, last = ids.rows_of(thread)
            its_talk, its_rest = ([p for p in group if first <= p <= last] for group in (talk, rest))
            chosen.update(self._within(thread, its_talk, its_rest, depth * (len(DEPTHS) // len(threads))))
        literal = [passage for passage in self._literal() if passage.id not in chosen]
        return sorted([*self.index.passages(list(chosen)), *literal])

    def _within(self, thread: int, talk: list[int], rest: list[int], depth: float) -> list[int]:
        """More of a thread's matches, the passages nearest in meaning, and what surrounds the best of both."""
        found = talk[: int(15 * depth)] + rest[: int(10 * depth)]
        if not self.meaning:
            return found
        similar = self.meaning.nearest_in(thread, int(20 * depth))
        fused = {p: self.postings.talk.get(p, 0) + similar.get(p, 0) for p in (*talk, *similar)}
        anchors = best(fused, int(4 * depth))
        found += self._neighbours(anchors, TALK, before=2, after=4)
        found += self._neighbours(anchors[: int(depth)] + rest[: int(4 * depth)], self.scope.kinds, before=1, after=2)
        return [*found, *similar]

    def _pool(self, passages: Iterable[int]) -> dict[int, int]:
        return dict(islice(self._repeats_last(passages), POOL * self.scale))

    def _repeats_last(self, passages: Iterable[int]) -> Iterator[tuple[int, int]]:
        """With their sizes. Output that a loop printed a thousand times must not hide the one that differs."""
        select = "SELECT value, end - start FROM json_each(?) JOIN passages ON passages.id = value ORDER BY key"
        waiting, seen, repeats = iter(passages), dict[tuple[int, int], int](), []
        while batch := list(islice(waiting, POOL // 2)):
            for passage, size in self.index.rows(select, json_list(batch)):
                look = ids.thread_of(passage), size
                seen[look] = count = seen.get(look, 0) + 1
                if count > MOST_OF_A_SIZE:
                    repeats.append((passage, size))
                else:
                    yield passage, size
        yield from repeats

    def _best_threads(self, passages: Iterable[int]) -> list[int]:
        similar, votes = (self.meaning.nearest, self.meaning.votes) if self.meaning else ({}, {})
        floor = 0.9 * min(similar.values(), default=0)
        scores: dict[int, float] = {}
        for passage in sorted(passages):
            coverage = self.postings.talk.get(passage) or 0.7 * self.postings.all.get(passage, 0)
            thread = ids.thread_of(passage)
            as_a_whole = sum(self.postings.session(thread)) + 0.3 * votes.get(thread, 0)
            scores[thread] = max(
                scores.get(thread, -math.inf), 2 * (coverage + similar.get(passage, floor)) + as_a_whole
            )
        return best(scores, len(DEPTHS))

    def _neighbours(self, passages: list[int], kinds: Sequence[Kind], *, before: int, after: int) -> list[int]:
        select = f"SELECT id FROM passages WHERE id BETWEEN ? AND ? AND {ids.kind_among('id', kinds)}"
        select += f" AND {self.scope.passage_condition('+passages.id')} ORDER BY id"
        found = []
        for passage in passages:
            first, last = ids.rows_of(ids.thread_of(passage))
            found += self.index.column(f"{select} DESC LIMIT {before}", first, passage - 1, *self.scope.arguments)
            found += self.index.column(f"{select} LIMIT {after}", passage + 1, last, *self.scope.arguments)
        return found

    def _literal(self) -> list[Passage]:
        """Passages that hold the whole query as typed."""
        whole = self.query.whole
        if not whole.text or not all(posting.all for posting in self.postings.lists):
            return []
        if self.query.terms and whole.text == self.query.terms[0].word:
            return []  # every match of a single word is one
        is_symbolic = len(whole.parts) == 1
        passages = _spread(self._may_hold(whole, 0)[:SYMBOL_SCAN])
        return self._verified(passages, [whole], 30 * self.scale, SYMBOL_SCAN if is_symbolic else LITERAL_SCAN)

    def _may_hold(self, phrase: Phrase, reach: int) -> list[int]:
        if phrase.terms:
            return self.postings.may_hold(phrase, reach)
        condition = self.scope.passage_condition("passages.id")
        sql = f"SELECT id FROM passages WHERE {condition} ORDER BY id DESC LIMIT {SYMBOL_SCAN}"
        return self.index.column(sql, *self.scope.arguments)

    def _verified(
        self, passage_ids: list[int], phrases: list[Phrase], enough: int, most_read: int | None = None
    ) -> list[Passage]:
        found: list[Passage] = []
        waiting = (passage for passage, _ in islice(self._repeats_last(passage_ids), most_read))
        while len(found) < enough and (batch := list(islice(waiting, 2 * enough))):
            found += [
                p for p in self.index.passages(batch) if all(x.find(p.event_text, p.start, p.end) for x in phrases)
            ]
        return sorted(found)


def _spread(passages: list[int]) -> list[int]:
    """Reorder so that every thread's first few come before any thread's later ones."""
    seen: dict[int, int] = {}

    def turn(passage: int) -> int:
        thread = ids.thread_of(passage)
        seen[thread] = count = seen.get(thread, -1) + 1
        return count // 2

    return sorted(passages, key=turn)
