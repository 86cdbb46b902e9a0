"""Compare a query with passages word by word: each term is matched by the words that mean something like it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sessionsearch.embedding.table import WordTable, unit, words_of
from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.index.vectors import Floats
from sessionsearch.search.postings import Postings
from sessionsearch.search.query import Query

UNRELATED = 0.15
"""The cosine that unrelated words reach by chance."""
SAME_WORD, IDENTICAL = 0.6, 0.99
NARRATION = "let me check now look see"
"""How an agent announces a step, which tells less than its outcome does."""
CLAUSE, SENTENCE = 16, 32
"""In words; powers of two."""
ADJOINING = 4 << ids.POSITION_SHIFT


class Strand:
    """Texts laid end to end as the table's rows, so that each step is one operation on all of them."""

    def __init__(self, table: WordTable, texts: Sequence[str], gaps: Sequence[int]) -> None:
        """`gaps` says how many blanks come before each text."""
        groups = [group for text, gap in zip(texts, gaps, strict=True) for group in ([""] * gap, words_of(text))]
        self.words, self.bounds = table.rows([*groups, [""] * SENTENCE])
        self.starts, self.weights = self.bounds[1::2], table.weights[self.words]

    def highest(self, values: ArrayLike) -> Floats:
        """Of values for each word, each text's maximum."""
        return np.maximum.reduceat(values, self.bounds, axis=-1)[..., 1::2]

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.bounds, axis=-1)[..., 1::2]


class Likeness:
    def __init__(self, query: Query, postings: Postings, table: WordTable) -> None:
        self.table, self.weights = table, np.array(postings.weights, np.float32)
        words = [term.word for term in query.terms]
        rows, _ = table.rows([words])
        # Numbers, hashes and typing slips fall into many pieces, and resemble others to no purpose.
        is_found = np.array([bool(posting.all) for posting in postings.lists])
        is_known = (is_found | (table.pieces[rows] <= 2)) & np.array([word.isalpha() for word in words])
        self.floors = np.where(is_known, UNRELATED, IDENTICAL).astype(np.float32)[:, None]
        self.topic = unit((self.weights * is_known * table.weights[rows]) @ table.vectors[rows])
        self.probes = np.vstack([table.vectors[rows], self.topic, table.embed_query(NARRATION)])

    def of_titles(self, titles: Sequence[str]) -> Floats:
        """The share of the query that each matches."""
        strand = Strand(self.table, titles, [1] * len(titles))
        return self.weights @ strand.highest(self._matches(strand)[0])

    def of_passages(self, passages: list[Passage]) -> tuple[Floats, dict[str, Floats]]:
        """Each term's best match in each passage, and features of the passages."""
        # A sentence reads on into the next passage only if that is also what followed in the session.
        gaps = np.where(np.diff([passage.id for passage in passages], prepend=0) > ADJOINING, SENTENCE // 2, 1)
        strand = Strand(self.table, [passage.text for passage in passages], gaps.tolist())
        terms, themes = self._matches(strand)
        # The length of a sum of word vectors follows closely from the weights alone.
        length = np.sqrt(strand.total(strand.weights**2) + 0.03 * strand.total(strand.weights) ** 2) + 1e-6
        topic, narration = strand.total(themes * strand.weights) / length
        same = terms > SAME_WORD
        follows = same[:-1] & (np.roll(same[1:], -1, axis=1) | np.roll(same[1:], -2, axis=1))
        clauses = _ahead(terms, 1, CLAUSE)
        sentences = _ahead(clauses, CLAUSE, SENTENCE)
        return strand.highest(terms), {
            "topic": topic,
            "narration": narration,
            "on_topic": strand.total(terms.max(axis=0) * strand.weights) / (strand.total(strand.weights) + 3),
            "word_order": strand.highest(follows).sum(axis=0) / max(len(terms) - 1, 1),
            "in_opening": self.weights @ clauses[:, strand.starts],
            "in_clause": strand.highest(np.roll(self.weights @ clauses, CLAUSE // 2)),
            "in_sentence": strand.highest(np.roll(self.weights @ sentences, SENTENCE // 2)),
        }

    def _matches(self, strand: Strand) -> tuple[Floats, Floats]:
        """For each word: how well it matches each term, from 0 to 1, and its cosines with the topic and narration."""
        distinct = np.flatnonzero(np.bincount(strand.words))
        # In single precision the last digits would depend on the order in which the table met its words.
        cosines = (self.table.vectors[distinct] @ self.probes.T.astype(np.float64)).T.astype(np.float32, order="C")
        cosines[:-2] = ((cosines[:-2] - self.floors) / (1 - self.floors)).clip(0, 1)
        cosines[:, self.table.weights[distinct] == 0] = 0  # blanks, and words of unknown characters
        places = np.empty(distinct[-1] + 1, np.intp)
        places[distinct] = np.arange(len(distinct))
        by_word = cosines.take(places[strand.words], axis=1)
        return by_word[:-2], by_word[-2:]


def _ahead(values: Floats, width: int, wanted: int) -> Floats:
    """Turn maxima over the next `width` words into maxima over the next `wanted`."""
    while width < wanted:
        values, width = np.maximum(values, np.roll(values, -width, axis=1)), 2 * width
    return values
