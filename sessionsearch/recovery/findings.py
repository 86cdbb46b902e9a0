"""Second pass: decisions, findings, rejected approaches, and errors with their fixes."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sessionsearch.model import Event
from sessionsearch.recovery import cues
from sessionsearch.recovery.facts import Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.text import plain_line, sentences, size, vocabulary

READ_BYTES = 150_000
"""How far back into the lost prose to look; anything earlier would be outranked."""
LONGEST_MESSAGE = 12_000
LEAST_VALUE = 0.008
SHORTEST, LONGEST = 45, 480
LONGEST_ANNOUNCEMENT = 130
SPECIFIC = re.compile(r"`|\d|\w[._/]\w|[a-z][A-Z]")

# The log-odds that a statement holds a needed fact. Fitted by scripts/fit_weights.py.
WEIGHTS = {
    "base": -4.3,
    "age": -0.8,
    "thinking": -1.0,
    "ends_turn": -0.2,
    "after_failure": -0.3,
    "after_result": 0.4,
    "message_length": 0.4,
    "length": 0.8,
    "opens": 0.7,
    "specific": 1.1,
    "explains": 0.1,
    "caveat": 0.1,
    "narrates": -0.2,
    "dangles": -0.7,
    "listed": 0.2,
    "layout": -0.4,
    "repeated": 0.7,
    "stale": -0.9,
    "novelty": 1.7,
}


class Statement(NamedTuple):
    text: str
    words: set[str]
    position: int
    part: int
    features: dict[str, float]


def findings(history: History) -> Iterator[Candidate]:
    taken: Counter[int] = Counter()
    valued = [(_chance(s.features), s) for s in statements(history) if history.lost[s.position]]
    for value, statement in sorted(valued, key=lambda pair: -pair[0]):
        text, _, position, part, features = statement
        event = history.events[position]
        # One long message must not become the whole note, least of all a train of thought.
        value *= (0.6 if event.kind == "thinking" else 0.93) ** taken[position]
        if value < LEAST_VALUE or features["superseded"] or features["novelty"] < 0.1 or history.survived(text):
            continue
        taken[position] += 1
        yield Candidate(section="findings", text=text, event=event, position=position, part=part, value=value)


def _chance(features: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * features.get(name, 0) for name, weight in WEIGHTS.items())))


def statements(history: History) -> list[Statement]:
    """What the assistant said and thought, newest first, with the features that predict its worth."""
    found: list[Statement] = []
    events, read, age = history.events, 0, 0.0
    for position in reversed(range(len(events))):
        event, is_lost = events[position], history.lost[position]
        if event.kind not in ("assistant", "thinking") or (event.kind == "thinking" and not is_lost):
            continue
        if (read := read + is_lost * min(len(event.text), LONGEST_MESSAGE)) > READ_BYTES:
            break
        age += is_lost * (min(len(event.text), 2000) if event.kind == "assistant" else 100)
        shared = _message_features(events, position, age)
        for part, (text, marked) in reversed(list(enumerate(_units(event.text[:LONGEST_MESSAGE])))):
            own = _own_features(text, marked, part) if is_lost else {}
            found.append(Statement(text, vocabulary(text), position, part, shared | own))
    counts = Counter(word for statement in found for word in statement.words)
    holders: dict[str, list[Statement]] = defaultdict(list)
    for statement in found:  # newest first, so `holders` has only what was said later
        statement.features["repeated"], statement.features["superseded"] = _later_echo(statement, holders)
        statement.features["stale"] = statement.features.pop("waits", 0) * min(statement.features["age"], 1)
        for word in statement.words:
            holders[word].append(statement)
        rarities = {word: math.log(1 + len(found) / counts[word]) for word in statement.words}
        new = sum(rarity for word, rarity in sorted(rarities.items()) if word not in history.surviving_words)
        statement.features["novelty"] = new / (math.fsum(rarities.values()) or 1)
    return found


def _units(text: str) -> list[tuple[str, str]]:
    """Sentences, joined to the one before where they would not stand on their own."""
    units: list[tuple[str, str]] = []
    last_line = -1
    for start, end, line, marked in sentences(text):
        sentence = plain_line(text[start:end])
        if _is_filler(sentence, marked):
            last_line = -1
            continue
        if marked == "```":
            sentence = f"`{sentence}`"
        before, before_mark = units[-1] if units else ("", "")
        if line == last_line:
            joins = size(before) < SHORTEST or bool(cues.LEANS_BACK.match(sentence.lower()))
        else:
            joins = before_mark.startswith("#") or (before.endswith((":", "：")) and size(before) < 3 * SHORTEST)
            sentence = f"• {sentence}" if marked and marked[0] not in "#`>" and not joins and units else sentence
        if units and joins and len(before) + len(sentence) < LONGEST:
            glue = ": " if before_mark.startswith("#") and not before.endswith(":") else " "
            units[-1] = before + glue + sentence, marked if before_mark.startswith("#") else before_mark
        elif len(sentence) <= 2 * LONGEST:
            units.append((sentence, marked))
        last_line = line
    return [(text, marked) for text, marked in units if not text.endswith((":", "：")) or size(text) > 2 * SHORTEST]


def _is_filler(sentence: str, marked: str) -> bool:
    """An interjection, a rule in a table, or an announcement of the next step that gives no reason for it."""
    if not sentence.strip("|-:{}() ") or (sentence.endswith("!") and size(sentence) < 25):
        return True
    lowered = sentence.lower()
    return (
        not marked
        and bool(cues.NARRATES.search(lowered))
        and not cues.GIVES_REASON.search(lowered)
        and size(sentence) < LONGEST_ANNOUNCEMENT
    )


def _message_features(events: list[Event], position: int, age: float) -> dict[str, float]:
    event = events[position]
    before = next((e for e in reversed(events[max(position - 4, 0) : position]) if e.kind != "thinking"), event)
    following = events[position + 1].kind if position + 1 < len(events) else "user"
    return {
        "base": 1,
        "age": math.log(1 + age / 1000),
        "thinking": event.kind == "thinking",
        "ends_turn": event.kind == "assistant" and following in ("user", "system"),
        "after_failure": before.ok is False,
        "after_result": before.kind == "tool_result",
        "message_length": math.log(1 + len(event.text) / 300),
    }


def _own_features(text: str, marked: str, part: int) -> dict[str, float]:
    lowered = text.lower()
    return {
        "length": math.log(size(text) / 100),
        "opens": part == 0,
        "specific": min(len(SPECIFIC.findall(text)), 3) / 3,
        "explains": bool(cues.EXPLAINS.search(lowered)),
        "caveat": bool(cues.CAVEATS.search(lowered)),
        "narrates": bool(cues.NARRATES.search(lowered)),
        "waits": bool(cues.WAITS.search(lowered)),
        "dangles": text.endswith((":", "?", "：", "？")),
        "listed": bool(marked),
        "layout": marked == "```" or text.startswith("|") or marked.startswith("#"),
    }


def _later_echo(statement: Statement, holders: dict[str, list[Statement]]) -> tuple[float, bool]:
    """How much of it a later message repeats, and whether that says the same with other numbers or corrects it."""
    words = {word for word in statement.words if not word[0].isdigit()}
    most = 0.0
    for word in sorted(words, key=lambda word: (len(holders[word]) or math.inf, word))[:3]:
        for later in holders[word][-8:]:
            if later.position > statement.position:
                most = max(most, shared := len(words & later.words) / len(words))
                if shared >= 0.9 or (shared >= 0.5 and len(words) > 2 and cues.CORRECTS.search(later.text.lower())):
                    return most, True
    return most, False
