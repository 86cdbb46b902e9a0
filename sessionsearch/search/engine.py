"""One search, from text to hits."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from sessionsearch.index.catalog import Passage
from sessionsearch.model import Hit
from sessionsearch.search import ranking
from sessionsearch.search.candidates import Candidates
from sessionsearch.search.page import Page
from sessionsearch.search.postings import Postings
from sessionsearch.search.query import Query
from sessionsearch.search.scope import Scope
from sessionsearch.search.snippets import Highlighter

if TYPE_CHECKING:
    from sessionsearch.embedding import Embedder
    from sessionsearch.embedding.table import WordTable

Mode = Literal["hybrid", "keyword", "semantic"]
Rerank = Callable[[str, Sequence[str]], list[float]]

MARGIN = 9.0
"""Candidates that score this far below the best are noise, unless they hold every term."""
RERANKED = 50
RERANK_WEIGHT = 0.4


class Models(NamedTuple):
    embedder: "Embedder"
    table: "WordTable | None"


class Search:
    """Without `models` it is a keyword search."""

    def __init__(self, query: Query, scope: Scope, models: Models | None, limit: int) -> None:
        self.query, self.scope, self.limit = query, scope, limit
        self.postings = Postings(scope, self.query.terms)
        self.meaning = None
        if models and self.query.terms:
            from sessionsearch.search.meaning import Meaning

            self.meaning = Meaning(self.query, self.postings, *models, limit)

    def hits(self, mode: Mode, rerank: Rerank | None = None) -> list[Hit]:
        ranked = self._by_vector() if mode == "semantic" and not self.query.phrases else self._by_features()
        # Of equal copies the original comes first.
        ranked.sort(key=lambda pair: (-round(pair[0], 4), pair[1].timestamp or "", pair[1].fingerprint, pair[1].start))
        highlighter = Highlighter(self.query, self.postings.weights)
        hits = Page(self.scope.index, highlighter, self.limit, is_one_session=self.scope.is_one_session).fill(ranked)
        return _reranked(self.query.text, hits[:RERANKED], rerank) + hits[RERANKED:] if rerank and hits else hits

    def candidates(self) -> tuple[list[Passage], ranking.Features]:
        candidates = Candidates(self.query, self.postings, self.meaning, self.limit)
        passages = candidates.exact() if self.query.phrases else candidates.gather()
        presence = self.postings.presence([passage.id for passage in passages])
        features = ranking.features(self.query, self.postings, passages, presence)
        if self.meaning and passages:
            features |= self.meaning.features(passages, presence.held)
        return passages, features

    def _by_features(self) -> list[tuple[float, Passage]]:
        passages, features = self.candidates()
        if not passages or (self.meaning and not (self.meaning.is_related or any(features["terms"]))):
            return []
        scores = ranking.scores(features, ranking.HYBRID if self.meaning else ranking.KEYWORD)
        floor = max(scores) - MARGIN
        return [
            (score, passage)
            for score, passage, terms in zip(scores, passages, features["terms"], strict=True)
            if score > floor or terms > 0.999 or self.query.phrases
        ]

    def _by_vector(self) -> list[tuple[float, Passage]]:
        if not self.meaning:
            return []
        cosines = self.meaning.nearest
        passages = self.scope.index.passages(list(cosines))
        return [(10 * cosines[p.id] + ranking.FIXED["abandoned"] * p.abandoned, p) for p in passages]


def _reranked(text: str, hits: list[Hit], rerank: Rerank) -> list[Hit]:
    """A cross-encoder orders hits well but chooses them badly, as it cannot see what surrounds a passage."""
    logits = rerank(text, [hit.text for hit in hits])
    gains = [RERANK_WEIGHT * (logit - min(logits)) for logit in logits]
    rescored = [replace(hit, score=round(hit.score + gain, 3)) for hit, gain in zip(hits, gains, strict=True)]
    return sorted(rescored, key=lambda hit: -hit.score)
