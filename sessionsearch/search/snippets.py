"""Find the matches in a text, and the stretch of it that shows them best."""

import re
import unicodedata
from bisect import bisect_left

from sessionsearch.index.catalog import Passage
from sessionsearch.search.query import Query, is_boundary, lower

LONGEST_ENDING = 6


class _Unaccented(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = plain = (
            unicodedata.normalize("NFD", chr(code))[0] if 0xC0 <= code < 0x250 or 0x1E00 <= code < 0x1F00 else chr(code)
        )
        return plain


UNACCENTED = _Unaccented()


class Highlighter:
    def __init__(self, query: Query, weights: list[float]) -> None:
        self.query = query
        self.weights = {term.root: weight for term, weight in zip(query.terms, weights, strict=True)}
        self.open_roots = {term.root for term in query.terms if term.is_prefix or term.start}
        self.whole_words = {term.word for term in query.terms}
        self.roots = re.compile("|".join(map(re.escape, sorted(self.weights, key=len, reverse=True))) or "(?!)")

    def _terms(self, text: str) -> list[tuple[int, int, str]]:
        folded = lower(text) if text.isascii() else lower(text).translate(UNACCENTED)
        found = []
        for match in self.roots.finditer(folded):
            start, end = match.span()
            if not is_boundary(text, start):
                continue
            while not is_boundary(text, end):
                end += 1
            if (
                end - match.end() <= (LONGEST_ENDING if len(match[0]) > 3 else 1)
                or folded[start:end] in self.whole_words
                or match[0] in self.open_roots
            ):
                found.append((start, end, match[0]))
        return found

    def highlights(self, text: str) -> tuple[tuple[int, int], ...]:
        spans = [(start, end) for start, end, _ in self._terms(text)]
        spans += filter(None, (phrase.find(text, 0, len(text)) for phrase in (self.query.whole, *self.query.phrases)))
        merged: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return tuple(merged)

    def window(self, passage: Passage, size: int) -> tuple[int, int]:
        """The part of its event, of about `size` characters, to show for a passage. It holds any phrase whole."""
        text, start, end = passage.event_text, passage.start, passage.end
        phrases = (phrase.find(text, start, end) for phrase in (self.query.whole, *self.query.phrases))
        exact = [span for span in phrases if span]
        first, last = min((span[0] for span in exact), default=end), max((span[1] for span in exact), default=start)
        if end - start <= size * 1.3:
            return min(start, first), max(end, last)
        if not exact:
            first, last = self._densest(passage, size * 2 // 3)
        room = max(size - (last - first), 0)
        left = max(min(start, first), min(first - room // 3, end - size))
        right = min(max(end, last), max(last, left + size))
        left = _snapped(text, left, first, after=True) if left > start else left
        return left, _snapped(text, last, right) if right < end else right

    def _densest(self, passage: Passage, size: int) -> tuple[int, int]:
        found = self._terms(passage.text)
        best, best_weight = (0, 0), 0.0
        for number, (start, _, _) in enumerate(found):
            inside = found[number : bisect_left(found, (start + size, 0, ""))]
            weight = sum(self.weights[root] for root in dict.fromkeys(root for *_, root in inside))
            if weight > best_weight + 1e-9:
                best, best_weight = (start, inside[-1][1]), weight
        return passage.start + best[0], passage.start + best[1]


def _snapped(text: str, first: int, last: int, *, after: bool = False) -> int:
    """A place between lines, else between words: the earliest in the range if `after`, else the latest."""
    for boundary in "\n ":
        if (found := text.find(boundary, first - 1, last) if after else text.rfind(boundary, first, last + 1)) >= 0:
            return found + after
    return first if after else last
