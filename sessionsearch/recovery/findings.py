"""Second pass: decisions, findings, rejected approaches, and errors with their fixes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sessionsearch.model import Event
from sessionsearch.recovery import cues
from sessionsearch.recovery.facts import Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.points import Point, points
from sessionsearch.recovery.text import COLONS, SPECIFIC, size, vocabulary

READ_BYTES = 100_000
"""How far back into the lost prose to look; anything earlier would be outranked."""
LONGEST_MESSAGE = 12_000
LEAST_VALUE = 0.02
FEWEST_WORDS = 4
SHORTEST_LEAD = 90
"""A shorter line that ends in a colon is quoted only with what it introduces."""
SAID_DECAY, THOUGHT_DECAY = 0.93, 0.5
"""For each further point of one message, which must not become the whole note."""

# The log-odds that a remark holds a needed fact, as scripts/fit_findings.py prints them.
WEIGHTS = {
    "base": -3.16,
    "age": -0.92,
    "thinking": -1.26,
    "ends_turn": 0.15,
    "before_edit": 0.05,
    "after_result": 0.42,
    "message_length": 0.28,
    "length": 0.37,
    "opens": 1.03,
    "specific": 1.14,
    "narrates": -0.35,
    "guesses": -0.5,
    "listed": 0.17,
    "repeated": 0.04,
    "novelty": 0.63,
}


class Remark(NamedTuple):
    """A point that the assistant made, with the features that predict its worth."""

    point: Point
    words: set[str]
    position: int
    features: dict[str, float]


def findings(history: History) -> Iterator[Candidate]:
    def candidate(point: Point, position: int, value: float) -> Candidate:
        return Candidate(
            section="findings",
            text=point.text,
            event=history.events[position],
            position=position,
            value=value,
            part=point.part,
            lead=candidate(point.lead, position, 0) if point.lead else None,
            is_continued=point.is_continued,
        )

    taken: Counter[int] = Counter()
    valued = [(_chance(remark.features), remark) for remark in lost_remarks(history)]
    for value, (point, _, position, features) in sorted(valued, key=lambda pair: -pair[0]):
        value *= (THOUGHT_DECAY if features["thinking"] else SAID_DECAY) ** taken[position]
        if value >= LEAST_VALUE and not history.survived(point.text):
            taken[position] += 1
            yield candidate(point, position, value)


def _chance(features: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in WEIGHTS.items())))


def lost_remarks(history: History) -> list[Remark]:
    """What the assistant said or thought that is gone and that nothing later replaced, newest first."""
    remarks = list(_remarks(history))
    counts = Counter(word for remark in remarks for word in remark.words)
    rarity = {word: math.log(1 + len(remarks) / count) for word, count in counts.items()}
    holders: dict[str, list[Remark]] = defaultdict(list)
    standing = []
    for remark in remarks:  # newest first, so `holders` has only what was said later
        if remark.features:
            remark.features["repeated"], is_replaced = _later_echo(remark, holders)
            new = math.fsum(map(rarity.__getitem__, remark.words - history.surviving_words))
            remark.features["novelty"] = new / math.fsum(map(rarity.__getitem__, remark.words))
            if remark.features["novelty"] >= 0.1 and not is_replaced:
                standing.append(remark)
        for word in remark.words:
            holders[word].append(remark)
    return standing


def _remarks(history: History) -> Iterator[Remark]:
    """Newest first. Those that could not be quoted have no features, but can still replace earlier ones."""
    events, read, age, later_messages = history.events, 0, 0.0, 0
    for position in reversed(range(len(events))):
        event, is_lost = events[position], history.lost[position]
        if event.kind not in ("assistant", "thinking") or (event.kind == "thinking" and not is_lost):
            continue
        if (read := read + is_lost * min(len(event.text), LONGEST_MESSAGE)) > READ_BYTES:
            return
        age += is_lost * (min(len(event.text), 2000) if event.kind == "assistant" else 100)
        shared = _message_features(events, position, age)
        found = points(event.text[:LONGEST_MESSAGE])
        for point in reversed(found):
            words = vocabulary(point.text)
            is_stale = later_messages > 1 and _is_passing(point.text)
            is_quotable = is_lost and len(words) >= FEWEST_WORDS and not is_stale and _stands_alone(point, event)
            yield Remark(point, words, position, shared | _own_features(point, found[0]) if is_quotable else {})
        later_messages += event.kind == "assistant"


def _is_passing(text: str) -> bool:
    """A question or a report of progress, which later messages overtake."""
    return bool(cues.ASKS.search(text) or cues.WAITS.search(text.partition(". ")[0].lower()))


def _stands_alone(point: Point, event: Event) -> bool:
    if point.form == "heading" or (point.text.endswith(COLONS) and size(point.text) < SHORTEST_LEAD):
        return False
    is_conclusion = point.form == "prose" and "```" not in point.text and not cues.GUESSES.search(point.text.lower())
    return event.kind == "assistant" or is_conclusion


def _message_features(events: list[Event], position: int, age: float) -> dict[str, float]:
    event = events[position]
    before = next((e for e in reversed(events[max(position - 4, 0) : position]) if e.kind != "thinking"), event)
    after = next((e for e in events[position + 1 : position + 4] if e.kind not in ("thinking", "assistant")), None)
    return {
        "base": 1,
        "age": math.log(1 + age / 1000),
        "thinking": event.kind == "thinking",
        "ends_turn": event.kind == "assistant" and (after is None or after.kind in ("user", "system")),
        "before_edit": bool(after and after.action == "edit"),
        "after_result": before.kind == "tool_result",
        "message_length": math.log(1 + len(event.text) / 300),
    }


def _own_features(point: Point, first: Point) -> dict[str, float]:
    lowered = point.text.lower()
    return {
        "length": math.log(size(point.text) / 100),
        "opens": point is first,
        "specific": min(len(SPECIFIC.findall(point.text)), 3) / 3,
        "narrates": bool(cues.NARRATES.search(lowered)),
        "guesses": bool(cues.GUESSES.search(lowered)),
        "listed": point.form == "item",
    }


def _later_echo(remark: Remark, holders: dict[str, list[Remark]]) -> tuple[float, bool]:
    """How much of it a later message repeats, and whether that says the same with other numbers or corrects it."""
    words = {word for word in remark.words if not word[0].isdigit()}
    most = 0.0
    for word in sorted(words, key=lambda word: (len(holders[word]) or math.inf, word))[:3]:
        for later in holders[word][-8:]:
            if later.position > remark.position:
                most = max(most, shared := len(words & later.words) / len(words))
                if shared >= 0.9 or (shared >= 0.5 and len(words) > 2 and _corrects(later)):
                    return most, True
    return most, False


def _corrects(remark: Remark) -> bool:
    return bool(cues.CORRECTS.search(remark.point.text.lower()))
