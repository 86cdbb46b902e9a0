"""What the embedding model sees in a query and its candidates."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sessionsearch.database import json_list
from sessionsearch.embedding import Embedder
from sessionsearch.embedding.table import WordTable, words_of
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.index.vectors import Floats, Vectors
from sessionsearch.search.postings import TALK, Postings, best
from sessionsearch.search.query import Query

UNRELATED = 0.25
"""The cosine that unrelated words reach by chance."""
RELATED = 0.45
"""Below this, a word or passage alone is no reason to return anything."""
SAME_WORD = 0.7
EXACT_PASSAGES = 6000
"""Up to this many, every vector is compared in full."""
SHORTLIST_FACTOR = 3
CONTEXT_REACH = 40 << ids.POSITION_SHIFT


class Meaning:
    def __init__(self, query: Query, postings: Postings, embedder: Embedder, table: WordTable | None) -> None:
        self.query, self.postings, self.scope, self.table = query, postings, postings.scope, table
        self.vectors = Vectors(self.scope.index)
        self.words = [term.word for term in query.terms]
        self.known = np.ones(len(self.words), np.float32)
        if table:
            # Numbers, hashes and typing slips fall into many pieces, and resemble each other to no purpose.
            rows, _ = table.rows([self.words])
            found = np.array([bool(talk or rest) for talk, rest in postings.lists])
            self.known *= (found | (table.pieces[rows] <= 2)) & np.array([word.isalpha() for word in self.words])
        self.weights = dict(zip(self.words, self.known * postings.weights, strict=True))
        self.vector = embedder.embed_query(query.text, self.weights)
        self.has_own_model = embedder is not table
        self.cosines: dict[int, float] = {}
        self.is_related = False
        """Whether any candidate came close enough to count as found."""

    def nearest(self, count: int, threads: Sequence[int]) -> list[int]:
        if not self.vector.any():
            return []
        scope = self.scope
        condition = "" if scope.is_everything else scope.passage_condition("embeddings.id")
        if threads and sum(scope.lengths.get(thread, 0) for thread in threads) > EXACT_PASSAGES * len(threads):
            condition = f"{condition or 1} AND id >> {ids.THREAD_SHIFT} IN ({','.join(map(str, threads))})"
        elif threads or sum(scope.lengths.values()) <= EXACT_PASSAGES:
            found: dict[int, float] = {}
            for thread in threads or [0]:
                rows = "id BETWEEN {} AND {}".format(*ids.rows_of(thread)) if thread else "1"
                found |= self.vectors.cosines(self.vector, f"{rows} AND {condition or 1}", scope.arguments)
            return self._best(found, count)
        shortlist = self.vectors.shortlist(self.vector, SHORTLIST_FACTOR * count, condition, scope.arguments)
        return self._best(self._cosines(shortlist), count)

    def _cosines(self, passages: Iterable[int]) -> dict[int, float]:
        return self.vectors.cosines(self.vector, "id IN (SELECT value FROM json_each(?))", [json_list(passages)])

    def _best(self, cosines: dict[int, float], count: int) -> list[int]:
        self.cosines |= cosines
        self.is_related |= max(cosines.values(), default=0) > (UNRELATED if self.has_own_model else RELATED)
        return best(cosines, count)

    def features(self, passages: list[Passage], held: list[list[bool]]) -> dict[str, list[float]]:
        """Each term is matched by the most similar word in the passage, or in the talk around it."""
        matches = np.array(held, np.float32)
        columns = {}
        if self.table:
            similar, columns["topic"], columns["word_order"] = self._compare(self.table, passages)
            self.is_related |= bool(similar.max() > RELATED)
            matches = np.maximum(matches, (similar - UNRELATED) / (1 - UNRELATED))
        rows = np.array([passage.id for passage in passages])
        is_talk = np.array([passage.kind in TALK for passage in passages])
        with_previous, with_around = _with_context(matches, rows, [-1]), matches.copy()
        with_previous[is_talk] = _with_context(matches[is_talk], rows[is_talk], [-1])
        with_around[is_talk] = _with_context(matches[is_talk], rows[is_talk], [-3, -2, -1, 1, 2, 3])
        with_around[~is_talk] = with_previous[~is_talk]
        columns |= {
            "similar": matches @ self.postings.even_weights,
            "similar_with_previous": with_previous @ self.postings.weights,
            "similar_around": with_around @ self.postings.weights,
        }
        if "topic" in columns:
            columns["topic_around"] = np.zeros(len(passages), np.float32)
            columns["topic_around"][is_talk] = _with_context(columns["topic"][is_talk], rows[is_talk], [-2, -1, 1])
        if self.has_own_model and (known := self._cosines(passage.id for passage in passages)):
            # Models differ in the range of their cosines. Tool text has no vector, and is taken as typical.
            cosines = np.array(list(known.values()))
            typical, spread = np.median(cosines), cosines.std() + 1e-3
            columns["model"] = np.array([(known.get(p.id, typical) - typical) / spread for p in passages], np.float32)
        return {name: column.tolist() for name, column in columns.items()}

    def _compare(self, table: WordTable, passages: list[Passage]) -> tuple[Floats, Floats, Floats]:
        """Per passage: each term's best cosine, the cosine of the whole, and the share of term pairs in order."""
        topic = table.embed_query(self.query.text, self.weights)
        rows, starts = table.rows([self.words, *(words_of(passage.text) for passage in passages)])
        terms, rows, starts = rows[: starts[1]], rows[starts[1] :], starts[1:] - starts[1]
        distinct, positions = np.unique(rows, return_inverse=True)
        probes = np.vstack([table.vectors[terms] * self.known[:, None], topic])
        cosines = (probes @ table.vectors[distinct].T).take(positions, axis=1)
        similar, weights = cosines[:-1], table.weights[rows]
        # The length of a sum of word vectors follows closely from the weights alone.
        length = np.sqrt(np.add.reduceat(weights**2, starts) + 0.03 * np.add.reduceat(weights, starts) ** 2) + 1e-6
        same = similar > SAME_WORD
        follows = same[:-1] & (np.roll(same[1:], -1, axis=1) | np.roll(same[1:], -2, axis=1))
        in_order = np.logical_or.reduceat(follows, starts, axis=1).sum(axis=0) / max(len(terms) - 1, 1)
        highest = np.maximum.reduceat(similar, starts, axis=1).T
        return highest, np.add.reduceat(cosines[-1] * weights, starts) / length, in_order


def _with_context(values: Floats, rows: NDArray[np.int64], steps: list[int]) -> Floats:
    """Raise each candidate's values to those of the candidates so many steps away, where they are close by."""
    result = values.copy()
    for step in steps:
        is_close = np.abs(np.roll(rows, -step) - rows) <= CONTEXT_REACH
        is_close[slice(-step, None) if step > 0 else slice(-step)] = False  # these wrapped round
        result[is_close] = np.maximum(result[is_close], np.roll(values, -step, axis=0)[is_close])
    return result
