"""Compare a query with passages word by word: each term is matched by the words that mean something like it."""

import numpy as np

from sessionsearch.embedding.table import WordTable, unit, words_of
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.index.vectors import Floats
from sessionsearch.search.postings import Postings
from sessionsearch.search.query import Query

UNRELATED = 0.15
"""The cosine that unrelated words reach by chance."""
SAME_WORD = 0.6
NARRATION = "let me check now look see"
"""How an agent announces a step, which tells less than its outcome does."""
CLAUSE, SENTENCE = 16, 32
"""In words; powers of two."""
ADJOINING = 4 << ids.POSITION_SHIFT


class Likeness:
    def __init__(self, query: Query, postings: Postings, table: WordTable) -> None:
        self.table, self.weights = table, np.array(postings.weights, np.float32)
        self.words = [term.word for term in query.terms]
        rows, _ = table.rows([self.words])
        # Numbers, hashes and typing slips fall into many pieces, and resemble each other to no purpose.
        is_found = np.array([bool(posting.all) for posting in postings.lists])
        self.is_known = (is_found | (table.pieces[rows] <= 2)) & np.array([word.isalpha() for word in self.words])
        self.topic = unit((self.weights * self.is_known * table.weights[rows]) @ table.vectors[rows])
        self.probes = np.vstack([table.vectors[rows], self.topic, table.embed_query(NARRATION)])

    def compare(self, passages: list[Passage], titles: dict[int, str]) -> tuple[Floats, dict[str, Floats]]:
        """Each term's best match in each passage, from 0 to 1, and features of the passages."""
        # One long text, in which a blank keeps each passage from its neighbour unless they adjoined in the session.
        groups = [self.words, *map(words_of, titles.values())]
        for passage, previous in zip(passages, [0, *(passage.id for passage in passages)], strict=False):
            groups += [""] * (SENTENCE // 2 if passage.id - previous > ADJOINING else 1), words_of(passage.text)
        rows, starts = self.table.rows([*groups, [""] * SENTENCE])
        is_present = np.zeros(len(self.table.vectors), bool)
        is_present[rows] = True
        distinct = np.flatnonzero(is_present)
        cosines = self.probes @ self.table.vectors[distinct].T
        terms, themes = ((cosines[:-2] - UNRELATED) / (1 - UNRELATED)).clip(0), cosines[-2:]
        terms[~self.is_known] = rows[: len(self.words)][~self.is_known, None] == distinct
        terms[:, distinct == rows[-1]] = 0
        places = np.empty(len(is_present), np.intp)
        places[distinct] = np.arange(len(distinct))
        places = places[rows]
        terms, weights = terms.take(places, axis=1), self.table.weights[rows]
        own = slice(len(titles) + 2, None, 2)

        def highest(values: Floats) -> Floats:
            return np.maximum.reduceat(values, starts, axis=-1)

        def total(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, axis=-1)[..., own]

        best = highest(terms)
        by_thread = dict(zip(titles, self.weights @ best[:, 1:], strict=False))
        # The length of a sum of word vectors follows closely from the weights alone.
        length = np.sqrt(total(weights**2) + 0.03 * total(weights) ** 2) + 1e-6
        topic, narration = total(themes.take(places, axis=1) * weights) / length
        same = terms > SAME_WORD
        follows = same[:-1] & (np.roll(same[1:], -1, axis=1) | np.roll(same[1:], -2, axis=1))
        clauses = _ahead(terms, 1, CLAUSE)
        sentences = _ahead(clauses, CLAUSE, SENTENCE)
        return best[:, own], {
            "topic": topic,
            "narration": narration,
            "on_topic": total(terms.max(axis=0) * weights) / (total(weights) + 3),
            "word_order": highest(follows)[:, own].sum(axis=0) / max(len(terms) - 1, 1),
            "in_opening": self.weights @ clauses[:, starts[own]],
            "in_clause": highest(np.roll(self.weights @ clauses, CLAUSE // 2))[own],
            "in_sentence": highest(np.roll(self.weights @ sentences, SENTENCE // 2))[own],
            "title": np.array([by_thread[ids.thread_of(passage.id)] for passage in passages]),
        }


def _ahead(values: Floats, width: int, wanted: int) -> Floats:
    """Turn maxima over the next `width` words into maxima over the next `wanted`."""
    while width < wanted:
        values, width = np.maximum(values, np.roll(values, -width, axis=1)), 2 * width
    return values
