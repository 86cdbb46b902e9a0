"""Whether a later sentence of the user's lifts, replaces or amends an earlier one."""

import re
from collections import defaultdict
from functools import cached_property

from sessionsearch.recovery import cues
from sessionsearch.recovery.text import vocabulary

UNTIL = re.compile(r"\b(?:until|till|hasta|até)\b.*")
CLAUSE_END = re.compile(r"[,;:，]|\b(?:and|then|so|let['’]s|y|e|haz|fa[cç]a)\b")


class Order:
    """A sentence in lower case, with what its wording does."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.permits = bool(cues.PERMITS.search(text))
        self.corrects = bool(cues.CORRECTS.search(text))
        self.is_temporary = bool(cues.TEMPORARY.search(text))
        self.subject = _subject(text)

    @cached_property
    def prohibits(self) -> bool:
        return bool(cues.PROHIBITS.search(self.text))

    @cached_property
    def releases(self) -> bool:
        return self.permits and bool(cues.RELEASES.search(self.text))

    def amends(self, old: "Order") -> bool:
        return (self.permits or self.corrects) and 2 * len(self.subject & old.subject) >= len(self.subject)

    def overrules(self, old: "Order") -> bool:
        """In doubt both stay, and their order decides."""
        common = self.subject & old.subject
        shared = len(common) / len(old.subject)
        if shared < 0.3 or cues.ADDS.search(self.text):
            return False
        if not old.prohibits:
            is_about_it = shared >= 0.5 and len(common) >= max(min(2, len(old.subject) - 1), 0.3 * len(self.subject))
            return (is_about_it and (self.corrects or self.releases)) or (
                self.subject == old.subject and self.prohibits
            )
        if not self.releases and (self.prohibits or cues.EXCEPTS.search(self.text)):
            return False
        if old.is_temporary:  # "don't commit yet" ends with any order to commit
            return (self.permits and (shared >= 0.5 or common == self.subject)) or self._orders(old)
        if self.permits:  # leave to push one branch is not leave to push another
            return shared == 1 or (shared >= 0.6 and common == self.subject)
        return self.subject == old.subject and self.corrects

    def _orders(self, forbidden: "Order") -> bool:
        """Whether a clause starts with the forbidden verb, and applies it to nothing else."""
        for clause in CLAUSE_END.split(self.text):
            if _verb(clause) & _verb(forbidden.text) and not any(
                cue.search(clause) for cue in (cues.DESCRIBES, cues.TEMPORARY)
            ):
                subject = _subject(clause)
                if subject <= forbidden.subject or forbidden.subject <= subject:
                    return True
        return False


class LaterOrders:
    """Finds, among many later sentences, the few that could bear on an earlier one."""

    def __init__(self) -> None:
        self._by_word: dict[str, list[Order]] = defaultdict(list)
        self._changes_by_word: dict[str, list[Order]] = defaultdict(list)
        self._by_subject: dict[frozenset[str], Order] = {}

    def add(self, order: Order) -> None:
        self._by_subject[order.subject] = order
        for word in order.subject:
            self._by_word[word].append(order)
            if order.permits or order.corrects:
                self._changes_by_word[word].append(order)

    def bearing_on(self, old: Order) -> set[Order]:
        holders = self._by_word if old.is_temporary and old.prohibits else self._changes_by_word
        same = [self._by_subject[old.subject]] if old.subject and old.subject in self._by_subject else []
        return {order for word in old.subject for order in holders.get(word, ())}.union(same)


def _subject(text: str) -> frozenset[str]:
    """What a sentence is about, without the words that make it an order."""
    for cue in (UNTIL, cues.TEMPORARY, cues.NEGATION, cues.REQUIRES, cues.PERMITS, cues.CORRECTS):
        text = cue.sub(" ", text)
    return frozenset(vocabulary(text))


def _verb(clause: str) -> set[str]:
    return vocabulary("".join(cues.NEGATION.sub(" ", cues.TEMPORARY.sub(" ", clause)).split()[:1]))
