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
SHORTEST, LONGEST = 45, 480
SPECIFIC = re.compile(r"`|\d|\w[._/]\w|[a-z][A-Z]")

# The log-odds that a statement holds a needed fact. Fitted by scripts/fit_weights.py.
WEIGHTS = {"base": -3.0}


class Statement(NamedTuple):
    text: str
    words: set[str]
    position: int
    part: int
    features: dict[str, float]


def findings(history: History) -> Iterator[Candidate]:
    said = statements(history)
    holders: dict[str, list[Statement]] = defaultdict(list)
    for statement in said:  # newest first, so `holders` has only what was said later
        if history.lost[statement.position] and not _is_superseded(statement, holders):
            odds = math.exp(sum(WEIGHTS.get(name, 0) * value for name, value in statement.features.items()))
            event = history.events[statement.position]
            if statement.features["novelty"] > 0.1 and not history.survived(statement.text):
                yield Candidate(
                    section="findings",
                    text=statement.text,
                    event=event,
                    position=statement.position,
                    part=statement.part,
                    value=odds / (1 + odds),
                )
        for word in statement.words:
            holders[word].append(statement)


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
    for statement in found:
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
        if not sentence.strip("|-: "):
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
    return units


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
        "dangles": text.endswith((":", "?", "：", "？")),
        "listed": bool(marked),
        "layout": marked == "```" or text.startswith("|") or marked.startswith("#"),
    }


def _is_superseded(statement: Statement, holders: dict[str, list[Statement]]) -> bool:
    """Whether a later message says the same with other numbers, or corrects it."""
    words = {word for word in statement.words if not word[0].isdigit()}
    for word in sorted(words, key=lambda word: (len(holders[word]) or math.inf, word))[:2]:
        for later in holders[word][-12:]:
            shared = len(words & later.words) / len(words)
            if later.position == statement.position or shared < 0.5:
                continue
            if shared >= 0.9 or (len(words) > 2 and cues.CORRECTS.search(later.text.lower())):
                return True
    return False
