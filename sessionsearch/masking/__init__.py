"""Remove secrets and terminal escapes from text. RE2 keeps the time linear whatever the text holds."""

import re
from functools import cache
from typing import Any

from sessionsearch.masking.rules import RULES, Rule
from sessionsearch.masking.values import MASK, Candidate

# Sequences that a terminal would obey, other control characters, and overrides of text direction.
CONTROLS = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]"
    "|[\\x00-\\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
HAS_CONTROLS = len(RULES)
"""The detector's number for `CONTROLS`, which follows those of the rules."""
EXAMINED = 200
"""Only this much of a value and of its surroundings is examined, which keeps the time linear."""
MOST_PASSES = 4


def clean(text: str) -> str:
    """The text without secrets, escapes or control characters."""
    data = text.encode(errors="replace")
    present = _detector().Match(data)
    if not present:
        return text
    if HAS_CONTROLS in present:  # an escape in the middle of a secret must not hide it
        # `re` is far quicker at many short matches, and no match of this pattern can run past the next escape.
        data = re.sub(CONTROLS, "", text.replace("\r\n", "\n").replace("\r", "\n")).encode(errors="replace")
        present = _detector().Match(data)
    for _ in range(MOST_PASSES):  # a mask changes what stands next to it, which may then fit an earlier rule
        unmasked = data
        for number in sorted(present or ()):
            data = _masked(RULES[number], data)
        if data == unmasked:
            break
        present = _detector().Match(data)
    return data.decode()


def _masked(rule: Rule, data: bytes) -> bytes:
    kept: list[bytes] = []
    copied = position = 0
    while match := _compiled(rule.pattern).search(data, position):
        start, end = match.span(match.lastindex)
        before = data[max(match.start(), start - EXAMINED) : start]
        if rule.is_secret(Candidate(before, data[start : min(end, start + EXAMINED)], data[end : end + EXAMINED])):
            kept += (data[copied:start], MASK)
            copied = position = end
        else:  # it may hold an assignment itself, as in `credentials: password: ...`
            position = max(start, end - EXAMINED)
    return b"".join((*kept, data[copied:]))


@cache
def _detector() -> Any:
    """Says in one pass which rules may apply, so that most text is read only once."""
    import re2  # every reader imports this module, and most commands mask nothing

    options = re2.Options()
    options.max_mem = 32 << 20  # with less, it keeps discarding and remaking its states
    patterns = re2.Set.SearchSet(options)
    for pattern in (*(rule.hint or rule.pattern for rule in RULES), CONTROLS):
        patterns.Add(pattern.encode())
    patterns.Compile()
    return patterns


@cache
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode())
