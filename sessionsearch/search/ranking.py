"""Score candidates by a weighted sum of features. A difference of 1 means about e times as likely to be the answer."""

import math
from collections import Counter
from itertools import compress
from operator import mul, truediv

from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.search.postings import Postings, Presence
from sessionsearch.search.query import Query

Features = dict[str, list[float]]

# These are rules, not estimates: what was typed comes first, and what was undone comes last.
FIXED = {"literal": 6.0, "abandoned": -5.0, "note": 2.0, "model": 0.6}

# Fitted by scripts/fit_ranking.py.
KEYWORD = {
    "terms": 4.6,
    "terms_nearby": 4.0,
    "terms_said_before": 2.3,
    "session_talk": 1.4,
    "session_text": 1.8,
    "session_length": -1.3,
    "on_date": 2.0,
    "first": 0.8,
    "late": 1.2,
    "opening": 1.5,
    "repeated": -1.0,
    "event_length": -1.9,
    "tool_length": -1.0,
    "short_prose": -1.3,
    "quotes_code": 0.7,
    "tool_for_reason": -1.6,
    "call_for_command": 2.2,
    "thinking": -1.6,
    "tool_call": 0.9,
    "tool_result": 1.9,
    "summary": -1.2,
    "system": -0.7,
}
HYBRID = {
    "terms": -1.3,
    "terms_nearby": 2.9,
    "terms_said_before": 1.9,
    "session_talk": 0.7,
    "session_text": 1.4,
    "session_length": -2.2,
    "on_date": 1.9,
    "first": 0.7,
    "late": 1.4,
    "opening": 1.7,
    "repeated": -0.7,
    "event_length": -1.5,
    "tool_length": -0.6,
    "short_prose": -1.6,
    "quotes_code": 0.7,
    "tool_for_reason": -1.9,
    "call_for_command": 2.4,
    "thinking": -2.5,
    "tool_call": -0.1,
    "tool_result": 1.2,
    "summary": -1.8,
    "system": -0.7,
    "session_votes": 0.5,
    "topic": 1.7,
    "narration": -1.5,
    "on_topic": 1.7,
    "word_order": 1.1,
    "in_opening": 1.9,
    "in_clause": 1.2,
    "in_sentence": 2.9,
    "title": 1.6,
    "similar": 3.1,
    "similar_squared": -1.0,
    "similar_with_previous": 1.9,
}

SHORT = 100
OPENING = 40


def features(query: Query, postings: Postings, passages: list[Passage], presence: Presence) -> Features:
    """What can be known without a model."""
    threads = [ids.thread_of(passage.id) for passage in passages]
    positions = [p.id - ids.rows_of(t)[0] >> ids.POSITION_SHIFT for p, t in zip(passages, threads, strict=True)]
    lengths = [postings.scope.lengths.get(thread, 1) for thread in threads]
    kinds, texts = [passage.kind for passage in passages], [passage.text for passage in passages]
    is_tool = [kind in ("tool_call", "tool_result") for kind in kinds]
    prose = ["" if tool else text for text, tool in zip(texts, is_tool, strict=True)]
    openings = Counter(text[:OPENING] for text in texts)
    first, last = query.period or ("", "")
    return {
        "literal": [bool(query.whole.find(p.event_text, p.start, p.end)) for p in passages],
        "terms": [sum(compress(postings.weights, row)) for _, *row in zip(passages, *presence.held, strict=True)],
        "terms_nearby": presence.nearby,
        "terms_said_before": presence.said_before,
        "session_talk": [postings.session(thread)[0] for thread in threads],
        "session_text": [postings.session(thread)[1] for thread in threads],
        "session_length": [math.log(length) / 5 for length in lengths],
        "on_date": [first <= (passage.timestamp or "?") <= last for passage in passages],
        "first": [position < 3 for position in positions],
        "late": list(map(truediv, positions, lengths)),
        "opening": [passage.start == 0 for passage in passages],
        "repeated": [math.log(openings[text[:OPENING]]) for text in texts],
        "event_length": [math.log(len(passage.event_text) + 20) / 5 for passage in passages],
        "tool_length": [tool * math.log(len(text) + 20) / 3 for text, tool in zip(texts, is_tool, strict=True)],
        "short_prose": [0 < len(text) < SHORT for text in prose],
        "quotes_code": [min(text.count("`"), 8) / 8 for text in prose],
        "tool_for_reason": [tool and query.wants_reason for tool in is_tool],
        "call_for_command": [kind == "tool_call" and query.wants_command for kind in kinds],
        "abandoned": [passage.abandoned for passage in passages],
        **{
            name: [kind == name for kind in kinds]
            for name in ("thinking", "tool_call", "tool_result", "summary", "system", "note")
        },
    }


def scores(found: Features, weights: dict[str, float]) -> list[float]:
    factors = [(FIXED | weights).get(name, 0.0) for name in found]
    return [sum(map(mul, factors, row)) for row in zip(*found.values(), strict=True)]
