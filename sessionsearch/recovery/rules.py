"""First pass: what the user required or corrected, word for word, less what they later took back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from sessionsearch.model import Event
from sessionsearch.recovery.facts import LINE_OVERHEAD, Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.lifting import LaterOrders, Order
from sessionsearch.recovery.statements import ASIDE, PREFERENCE, RULE, Statement, is_question, statements
from sessionsearch.recovery.text import BULLET, NUMBER, size, wording

RULE_SHARE = 0.8
"""How much of the room standing rules may claim before anything else is considered."""
WISH_SHARE = 0.08
"""The same for the user's other words, which is what keeps a rule that has no cue."""
WISH = 1.0
"""The least strength for that."""
ROUTINE = 3
"""A request that is made more often than this, with only its numbers changed, is routine."""


def standing(events: Sequence[Event]) -> list[Statement]:
    """The user's sentences that still hold, oldest first. One that was repeated stands once, where it was last said."""
    said = list(statements(events))
    repeats = Counter(statement.text.lower() for statement in said)
    latest = {statement.text.lower(): statement for statement in said}
    newest_first = sorted(latest.values(), key=lambda statement: (-statement.position, -statement.part))
    kept: dict[Order, Statement] = {}
    later = LaterOrders()
    for _, message in groupby(newest_first, lambda statement: statement.position):
        orders = {Order(statement.text.lower()): statement for statement in message}
        for order, statement in orders.items():
            is_rule = statement.strength >= RULE
            if ending := later.ending(order):
                companions = [ending] * (is_rule and ending.replaces)
            else:
                insists = repeats[order.text] > 1 and statement.strength > 0 and len(order.subject) > 3
                kept[order] = statement._replace(strength=statement.strength + 0.5 * insists)
                companions = later.doubting(order) if is_rule else []
            # What replaces a rule is one, and a rule must not be quoted without what may have lifted it.
            kept |= {o: kept[o]._replace(strength=max(kept[o].strength, RULE)) for o in companions if o in kept}
        for order in orders:
            if not is_question(order.text) or order.text.startswith(("can you", "could you")):
                later.add(order)
    return [statement for statement in reversed(kept.values()) if statement.strength != ASIDE]


def without_routine(said: Sequence[Statement]) -> list[Statement]:
    """Of plain requests that differ only in their numbers and keep coming, the last stands for all."""
    alike = defaultdict(list)
    for statement in said:
        if statement.strength < PREFERENCE:
            alike[NUMBER.sub("0", wording(statement.text))].append(statement)
    routine = {
        statement.text
        for series in alike.values()
        if len({statement.position for statement in series}) > ROUTINE
        for statement in series[:-1]
    }
    return [statement for statement in said if statement.text not in routine]


def lost(history: History, said: Sequence[Statement], room: int) -> Iterator[Candidate]:
    """The user's words that are gone. A paraphrase in the summary does not count as a rule's survival."""
    for_rules, for_wishes = RULE_SHARE * room, WISH_SHARE * room
    taken: Counter[int] = Counter()
    for statement in strongest_first(without_routine(said)):
        if not history.lost[statement.position] or is_question(statement.text) or history.survived(statement.text):
            continue
        cost = size(statement.text) + LINE_OVERHEAD
        if is_essential := statement.strength >= RULE and (cost <= for_rules or for_rules == RULE_SHARE * room):
            for_rules -= cost
        elif is_essential := statement.strength >= WISH and cost <= for_wishes:
            for_wishes -= cost
        recency = 0.3 + statement.position / len(history.events)
        value = 0.03 * (0.1 + statement.strength) * recency * min(cost / 100, 1.5) * 0.9 ** taken[statement.position]
        taken[statement.position] += 1
        if is_essential or statement.strength or statement.is_item or taken[statement.position] < 4:
            yield candidate(statement, value, is_essential=is_essential)


def candidate(statement: Statement, value: float, *, is_essential: bool) -> Candidate:
    text, event, position, part, _, is_item = statement
    text = BULLET * is_item + text
    return Candidate(
        section="user", text=text, event=event, position=position, part=part, value=value, is_essential=is_essential
    )


def strongest_first(said: Sequence[Statement]) -> list[Statement]:
    return sorted(said, key=lambda statement: (-statement.strength, -statement.position, statement.part))
