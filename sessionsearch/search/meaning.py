"""What the embedding model sees in a query and its candidates."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sessionsearch.database import json_list
from sessionsearch.embedding import Embedder
from sessionsearch.embedding.table import WordTable
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.index.vectors import Floats, Vectors
from sessionsearch.search.likeness import Likeness
from sessionsearch.search.postings import TALK, Postings, best
from sessionsearch.search.query import Query

RELATED_BY_TABLE, RELATED_BY_MODEL, RELATED_WORD = 0.45, 0.25, 0.35
"""Below these, a passage or a word alone is no reason to return anything."""
NEAREST_PER_HIT = 9
EXACT_PASSAGES = 6000
"""Up to this many, every vector is compared in full."""
SHORTLIST_FACTOR = 2
CONTEXT_REACH = 40 << ids.POSITION_SHIFT


class Meaning:
    def __init__(
        self, query: Query, postings: Postings, embedder: Embedder, table: WordTable | None, limit: int
    ) -> None:
        self.postings, self.scope = postings, postings.scope
        self.vectors = Vectors(self.scope.index)
        self.likeness = Likeness(query, postings, table) if table else None
        self.has_own_model = embedder is not table
        self.vector = self.likeness.topic if self.likeness and embedder is table else embedder.embed_query(query.text)
        self.nearest = self.nearest_in(None, NEAREST_PER_HIT * max(limit, 10))
        self.votes = _votes(self.nearest)
        """How much of what is nearest lies in each thread."""
        related = RELATED_BY_MODEL if self.has_own_model else RELATED_BY_TABLE
        self.is_related = max(self.nearest.values(), default=0) > related
        """Whether any candidate came close enough to count as found."""

    def nearest_in(self, thread: int | None, count: int) -> dict[int, float]:
        """The passages nearest to the query and their cosines: in one thread, or given none in all."""
        if not self.vector.any():
            return {}
        scope = self.scope
        conditions = [] if scope.is_everything else [scope.passage_condition("embeddings.id")]
        if thread:
            conditions.append("id BETWEEN {} AND {}".format(*ids.rows_of(thread)))
        condition = " AND ".join(conditions)
        if (scope.lengths.get(thread, 0) if thread else self.postings.size) <= EXACT_PASSAGES:
            cosines = self.vectors.cosines(self.vector, condition or "1", scope.arguments)
        else:
            shortlist = self.vectors.shortlist(self.vector, SHORTLIST_FACTOR * count, condition, scope.arguments)
            cosines = self._cosines(shortlist)
        return {passage: cosines[passage] for passage in best(cosines, count)}

    def _cosines(self, passages: Iterable[int]) -> dict[int, float]:
        return self.vectors.cosines(self.vector, "id IN (SELECT value FROM json_each(?))", [json_list(passages)])

    def features(self, passages: list[Passage], held: list[list[bool]]) -> dict[str, list[float]]:
        rows, threads = np.array([p.id for p in passages]), [ids.thread_of(passage.id) for passage in passages]
        columns = {"session_votes": np.array([self.votes.get(thread, 0) for thread in threads], np.float32)}
        matches = np.array(held, np.float32)
        if self.likeness:
            known_threads = self.scope.index.threads_by_id(threads)
            titles = self.likeness.of_titles([thread.title for thread in known_threads.values()])
            by_thread = dict(zip(known_threads, titles, strict=True))
            columns["title"] = np.array([by_thread[thread] for thread in threads])
            best_words, word_columns = self.likeness.of_passages(passages)
            self.is_related |= bool(best_words.max() > RELATED_WORD)
            matches = np.maximum(matches, best_words)
            columns |= word_columns
        is_talk = np.array([passage.kind in TALK for passage in passages])
        with_previous = _with_previous(matches, rows)
        with_previous[:, is_talk] = _with_previous(matches[:, is_talk], rows[is_talk])
        columns |= {
            "similar": self.postings.even_weights @ matches,
            "similar_squared": (self.postings.weights @ matches) ** 2,
            "similar_with_previous": self.postings.weights @ with_previous,
        }
        if self.has_own_model and (known := self._cosines(passage.id for passage in passages)):
            # Models differ in the range of their cosines. Tool text has no vector, and is taken as typical.
            cosines = np.array(list(known.values()))
            typical, spread = np.median(cosines), cosines.std() + 1e-3
            columns["model"] = np.array([(known.get(p.id, typical) - typical) / spread for p in passages], np.float32)
        return {name: column.tolist() for name, column in columns.items()}


def _votes(cosines: dict[int, float]) -> dict[int, float]:
    floor, sums = min(cosines.values(), default=0), defaultdict[int, float](float)
    for passage, cosine in cosines.items():
        sums[ids.thread_of(passage)] += cosine - floor
    return {thread: math.log1p(5 * total) for thread, total in sums.items()}


def _with_previous(matches: Floats, rows: NDArray[np.int64]) -> Floats:
    """Raise each candidate's matches to those of the one before it, if that is close by."""
    is_close = np.diff(rows, prepend=0) <= CONTEXT_REACH
    return np.maximum(matches, np.roll(matches, 1, axis=1) * is_close)
