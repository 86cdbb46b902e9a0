"""Score candidates by a weighted sum of features. A difference of 1 means about e times as likely to be the answer."""

import math
from itertools import compress
from operator import mul

from sessionsearch.index import ids
from sessionsearch.index.catalog import Passage
from sessionsearch.search.postings import Postings
from sessionsearch.search.query import Query

Features = dict[str, list[float]]

# These are rules, not estimates: what was typed comes first, and what was undone comes last.
FIXED = {"literal": 6.0, "abandoned": -5.0, "note": 2.0, "model": 0.8}

# Fitted by scripts/fit_ranking.py.
KEYWORD = {
    "terms": 5.1,
    "terms_nearby": 4.0,
    "session_talk": 3.9,
    "session_text": 2.7,
    "session_length": -1.9,
    "late": 0.8,
    "opening": 1.2,
    "event_length": -2.8,
    "short_prose": -1.4,
    "quotes_code": 1.0,
    "asks": -0.6,
    "tool_for_question": -0.6,
    "tool_for_tool_words": -0.5,
    "thinking": -1.7,
    "tool_call": -0.5,
    "tool_result": -0.6,
    "summary": -2.0,
    "system": -1.3,
}
HYBRID = {
    "terms_nearby": 2.1,
    "session_talk": 2.9,
    "session_text": 2.3,
    "session_length": -2.3,
    "late": 0.7,
    "opening": 1.1,
    "event_length": -3.8,
    "short_prose": -1.5,
    "quotes_code": 0.9,
    "asks": -0.6,
    "tool_for_question": -0.7,
    "tool_for_tool_words": -0.3,
    "thinking": -1.5,
    "tool_call": 0.3,
    "tool_result": 0.5,
    "summary": -1.6,
    "system": -0.9,
    "topic": 2.3,
    "word_order": 1.8,
    "similar": 3.5,
    "similar_with_previous": 2.8,
    "similar_around": 1.9,
    "topic_around": 1.5,
}

SHORT = 100


def features(query: Query, postings: Postings, passages: list[Passage], held: list[list[bool]]) -> Features:
    """What can be known without a model."""
    threads = [ids.thread_of(passage.id) for passage in passages]
    kinds = [passage.kind for passage in passages]
    is_tool = [kind in ("tool_call", "tool_result") for kind in kinds]
    lengths = [postings.scope.lengths.get(thread, 1) for thread in threads]
    sizes = [passage.end - passage.start for passage in passages]
    return {
        "literal": [bool(query.whole.find(p.event_text, p.start, p.end)) for p in passages],
        "terms": [sum(compress(postings.weights, row)) for row in held],
        "terms_nearby": [postings.nearby(passage.id, 4) for passage in passages],
        "session_talk": [postings.session(thread)[0] for thread in threads],
        "session_text": [postings.session(thread)[1] for thread in threads],
        "session_length": [math.log(length) / 5 for length in lengths],
        "late": [
            (p.id - ids.rows_of(t)[0] >> ids.POSITION_SHIFT) / n
            for p, t, n in zip(passages, threads, lengths, strict=True)
        ],
        "opening": [passage.start == 0 for passage in passages],
        "event_length": [math.log(len(passage.event_text) + 20) / 5 for passage in passages],
        "short_prose": [size < SHORT and not tool for size, tool in zip(sizes, is_tool, strict=True)],
        "quotes_code": [
            0 if tool else min(p.text.count("`"), 8) / 8 for p, tool in zip(passages, is_tool, strict=True)
        ],
        "asks": [passage.text.rstrip().endswith(("?", ":", "？")) for passage in passages],
        "tool_for_question": [tool and query.is_question for tool in is_tool],
        "tool_for_tool_words": [tool * postings.tool_bias for tool in is_tool],
        "abandoned": [passage.abandoned for passage in passages],
        **{
            name: [kind == name for kind in kinds]
            for name in ("thinking", "tool_call", "tool_result", "summary", "system", "note")
        },
    }


def scores(found: Features, weights: dict[str, float]) -> list[float]:
    factors = [(FIXED | weights).get(name, 0.0) for name in found]
    return [sum(map(mul, factors, row)) for row in zip(*found.values(), strict=True)]
