"""Gather the few hundred passages that are worth reading closely.

An answer often shares no word with its question, but it lies in the right session, next to a passage that does.
So the first matches are used to find sessions, and those are searched again, by meaning and by position.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from sessionsearch.database import json_list
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.model import Kind
from sessionsearch.search.postings import TALK, Postings, best
from sessionsearch.search.query import Phrase, Query

Nearest = Callable[[int, Sequence[int]], Iterable[int]]
"""The given number of passages that are nearest in meaning, within some threads or, given none, in all."""

BEST_SESSIONS = 3
POOL = 400
LITERAL_SCAN = 300
SYMBOL_SCAN = 20_000
"""Symbols are not indexed, so text that depends on them is looked for in this many passages."""


class Candidates:
    def __init__(self, query: Query, postings: Postings, limit: int) -> None:
        self.query, self.postings, self.scope, self.index = query, postings, postings.scope, postings.scope.index
        self.scale = max(1, limit // 10 + (limit > 10))

    def exact(self) -> list[Passage]:
        """Passages that hold every quoted phrase."""
        found = [self._may_hold(phrase, len(phrase.text) // 300 + 1) for phrase in self.query.phrases if phrase.terms]
        passages = found[0] if found else self._may_hold(self.query.phrases[0], 0)
        passages = sorted(
            set(passages).intersection(*found),
            key=lambda passage: (self.postings.talk.get(passage) or self.postings.rest.get(passage, 0), passage),
            reverse=True,
        )
        return self._verified(_spread(passages), self.query.phrases, 100 * self.scale)

    def gather(self, nearest: Nearest | None) -> list[Passage]:
        scale = self.scale
        talk, rest = (
            best(self.postings.talk, POOL * scale),
            self._shortest_first(best(self.postings.rest, POOL * scale)),
        )
        chosen = {*talk[: 35 * scale], *rest[: 25 * scale], *_spread(talk)[: 20 * scale], *_spread(rest)[: 10 * scale]}
        if nearest:
            chosen.update(nearest(30 * scale, ()))
        threads = self._best_threads(chosen)
        share = BEST_SESSIONS // max(len(threads), 1)
        for thread in threads:
            its_talk, its_rest = ([p for p in group if ids.thread_of(p) == thread] for group in (talk, rest))
            chosen.update(its_talk[: 15 * share], its_rest[: 10 * share])
            if nearest:
                chosen.update(self._neighbours(its_talk[: 3 * share], TALK, before=2, after=4))
                chosen.update(
                    self._neighbours(its_talk[:share] + its_rest[: 3 * share], self.scope.kinds, before=1, after=2)
                )
        if nearest and threads:
            chosen.update(nearest(50, threads))
        literal = [passage for passage in self._literal() if passage.id not in chosen]
        return sorted([*self.index.passages(list(chosen)), *literal])

    def _shortest_first(self, passages: list[int]) -> list[int]:
        """Long tool output holds many words by chance."""
        rows = self.index.db.execute(
            "SELECT id, end - start FROM passages WHERE id IN (SELECT value FROM json_each(?))", (json_list(passages),)
        )
        return best(
            {passage: self.postings.rest[passage] / (size + 200) ** 0.25 for passage, size in rows}, len(passages)
        )

    def _best_threads(self, passages: Iterable[int]) -> list[int]:
        scores: dict[int, float] = {}
        for passage in sorted(passages):
            coverage = self.postings.talk.get(passage) or 0.7 * self.postings.rest.get(passage, 0)
            thread = ids.thread_of(passage)
            scores[thread] = max(scores.get(thread, 0), 2 * coverage + sum(self.postings.session(thread)))
        return best(scores, BEST_SESSIONS)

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
        if not whole.text or not all(talk or rest for talk, rest in self.postings.lists):
            return []
        if self.query.terms and whole.text == self.query.terms[0].word:
            return []  # every match of a single word is one
        is_symbolic = len(whole.parts) == 1
        passages = _spread(self._may_hold(whole, 0)[: SYMBOL_SCAN if is_symbolic else 10 * LITERAL_SCAN])
        return self._verified(passages if is_symbolic else passages[:LITERAL_SCAN], [whole], 30 * self.scale)

    def _may_hold(self, phrase: Phrase, reach: int) -> list[int]:
        if phrase.terms:
            return self.postings.may_hold(phrase, reach)
        condition = self.scope.passage_condition("passages.id")
        sql = f"SELECT id FROM passages WHERE {condition} ORDER BY id DESC LIMIT {SYMBOL_SCAN}"
        return self.index.column(sql, *self.scope.arguments)

    def _verified(self, passage_ids: list[int], phrases: list[Phrase], enough: int) -> list[Passage]:
        found: list[Passage] = []
        waiting = iter(passage_ids)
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
