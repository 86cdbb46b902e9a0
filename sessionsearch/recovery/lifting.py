"""Whether a later sentence of the user's ends an earlier one, or may qualify it.

Losing a rule is far worse than quoting a lifted one, so only a sentence that names the very same act can end it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from sessionsearch.index.words import UNSPACED
from sessionsearch.recovery import cues
from sessionsearch.recovery import lifting_cues as marks
from sessionsearch.recovery.statements import is_question
from sessionsearch.recovery.text import NUMBER, vocabulary

VERB_ENDING = re.compile(r"(?<=\w\w)(?:(?<=(\w))\1?ing|[aei]r|[ae]s|[aeo])$")
MOST_DOUBTS = 3
"""For one rule, so that everyday sentences on its subject do not all become rules."""

Act = tuple[str, ...]
"""What is to be done or not done, word by word."""
Demand = tuple[Literal["ban", "wait", "duty", "value"], Act]
"""As in "never push", "don't push yet", "always push" and "use port 80"."""


class Order:
    """A sentence in lower case, with what its wording does."""

    def __init__(self, text: str) -> None:
        self.text = text
        parts = (part.strip() for part in marks.CLAUSE_END.split(text.rstrip(".!?。！？ ")))
        self.clauses = [part for part in parts if part and not marks.ASSENTS.fullmatch(part)]
        corrects = bool(cues.CORRECTS.search(text))
        self.replaces = corrects and bool(NUMBER.search(text))
        self.changes = not is_question(text) and (corrects or bool(marks.PERMITS.search(text)))

    @cached_property
    def subject(self) -> set[str]:
        """What it is about, without the words that make it an order."""
        text = self.text
        for cue in (marks.TEMPORARY, marks.PERMITS, marks.FORBIDS, cues.REQUIRES, cues.CORRECTS, marks.PADDING):
            text = cue.sub(" ", text)
        return vocabulary(text) - vocabulary("use usa")

    @cached_property
    def bans(self) -> dict[str, Act]:
        """Each clause that forbids something, with the act."""
        found = ((clause, marks.FORBIDS.match(marks.TEMPORARY.sub(" ", clause).strip(" ,"))) for clause in self.clauses)
        return {clause: _act(ban.string[ban.end() :], marks.ANYTHING) for clause, ban in found if ban}

    def demand(self) -> Demand | None:
        """The one thing that it asks for. A sentence that holds several rules has none, and so cannot be ended."""
        if len(self.clauses) != 1 and not marks.TEMPORARY.search(self.text):
            return None
        clause = next(iter(self.bans or self.clauses), "")
        others = [other for other in self.clauses if other is not clause]
        if any(cue.search(other) for other in others for cue in (cues.PROHIBITS, cues.REQUIRES, cues.PREFERS)):
            return None
        if self.bans and marks.TEMPORARY.search(clause) and not marks.FOR_EVER.search(clause):
            return "wait", self.bans[clause]
        if others:
            return None
        if ban := marks.FORBIDS.match(clause):
            return "ban", _act(clause[ban.end() :])
        act = _act(marks.OBLIGES.sub(" ", clause))
        return ("value", _without_numbers(act)) if NUMBER.search(clause) else ("duty", act)

    def ends(self) -> Iterator[Demand]:
        """The demands that it unmistakably ends."""
        if marks.LIMITS.search(self.text):
            return
        for clause in self.clauses:
            if marks.FRAMES.search(command := _as_command(clause)):
                break
            if marks.NAMES.match(command.strip()):
                continue
            act = _act(command, marks.ANYTHING)
            # A bare "push" can be a noun: "push and pull are slow".
            if len(act) < len(_words(clause)) or all(map(_is_imperative, self.clauses)):
                yield "wait", act
        if len(self.clauses) != 1 or is_question(self.text):
            return
        clause = self.clauses[0]
        if leave := marks.GIVES_LEAVE.match(clause):
            yield "ban", _act(clause[leave.end() :])
        elif release := marks.RELEASES.fullmatch(clause):
            yield "duty", _act(release[release.lastindex or 0])
        elif self.replaces:
            yield "value", _without_numbers(_act(marks.OBLIGES.sub(" ", cues.CORRECTS.sub(" ", clause))))

    def verbs(self) -> set[str]:
        """Those with which it seems to give an order."""
        commands = filter(_is_imperative, map(_as_command, self.clauses))
        return {verb for command in commands for verb in _act(command)[:1]}


class LaterOrders:
    """Finds, among many later sentences, the few that bear on an earlier one."""

    def __init__(self) -> None:
        self._ending: dict[Demand, Order] = {}
        self._by_verb: dict[str, list[Order]] = defaultdict(list)
        self._changes_by_word: dict[str, list[Order]] = defaultdict(list)

    def add(self, order: Order) -> None:
        self._ending |= {demand: order for demand in order.ends() if demand[1]}
        for verb in order.verbs():
            self._by_verb[verb].append(order)
        for word in order.subject if order.changes else ():
            self._changes_by_word[word].append(order)

    def ending(self, old: Order) -> Order | None:
        return self._ending.get(demand) if (demand := old.demand()) else None

    def doubting(self, old: Order) -> list[Order]:
        """Those that may lift it or make an exception to it, the closest first."""
        changes = (order for word in old.subject for order in self._changes_by_word.get(word, ()))
        found = {o for o in changes if 2 * len(o.subject & old.subject) >= min(len(o.subject), len(old.subject))}
        if marks.WAITS.search(old.text):
            found.update(order for act in old.bans.values() if act for order in self._by_verb.get(act[0], ()))

        def distance(order: Order) -> tuple[int, int, str]:
            return len(old.subject - order.subject), len(order.subject - old.subject), order.text

        return sorted(found, key=distance)[:MOST_DOUBTS]


def _act(text: str, *ignored: re.Pattern[str]) -> Act:
    """Only the verb may differ in its ending: "products" is not "production", nor "to main" "from main"."""
    for cue in (*ignored, marks.PADDING):
        text = cue.sub(" ", text)
    words = _words(text)
    return (*(VERB_ENDING.sub("", verb).replace("qu", "c") for verb in words[:1]), *words[1:])


def _words(text: str) -> list[str]:
    """Where a script has no spaces, its characters."""
    return UNSPACED.sub(lambda run: " ".join(f" {run[0]} "), text).replace("`", " ").split()


def _without_numbers(act: Act) -> Act:
    return tuple("0" if word.replace(".", "").isdigit() else word for word in act)


def _as_command(clause: str) -> str:
    opening = marks.GIVES_LEAVE.match(clause) or marks.URGES.match(clause)
    return clause[opening.end() :] if opening else clause


def _is_imperative(clause: str) -> bool:
    return bool(UNSPACED.match(clause) or marks.IMPERATIVE.match(marks.URGES.sub("", clause).strip()))
