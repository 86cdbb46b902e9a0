"""What a code-mode script does, as far as the string literals in its JavaScript show."""

import re
from collections.abc import Iterator

from sessionsearch.model import Step
from sessionsearch.readers.records import decode, string

PATCH = "*** Begin Patch"
LITERAL = re.compile(
    r"""(?:["']?\b(cmd|step|status)["']?\s*+:\s*+)?"""
    r"""("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?)""",
    re.DOTALL,
)
ESCAPE = re.compile(r"\\(.)", re.DOTALL)
POLL = re.compile(r"""tools\.write_stdin\(\{\s*+"?session_id"?\s*+:\s*+(\d{1,20})""")


def work(script: str) -> list[str]:
    """Its commands and patches."""
    return [_value(literal) for name, literal in _literals(script) if name == "cmd" or PATCH in literal]


def plan(script: str) -> tuple[Step, ...]:
    if "tools.update_plan(" not in script:
        return ()
    literals = list(_literals(script))
    texts, statuses = ([_value(text) for name, text in literals if name == wanted] for wanted in ("step", "status"))
    return tuple(map(Step, texts, statuses))


def polled_session(script: str) -> str:
    """The process that it waits for, if it does nothing else."""
    poll = POLL.search(script)
    return poll[1] if poll and script.count("tools.") == 1 else ""


def _literals(script: str) -> Iterator[tuple[str, str]]:
    """Each closed literal, after the name of the property that it is the value of."""
    return ((name, literal) for name, literal in LITERAL.findall(script) if literal[1:].endswith(literal[0]))


def _value(literal: str) -> str:
    if literal[0] == '"' and (parsed := decode(f'{{"value": {literal}}}')):
        return string(parsed, "value")
    return ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1:-1])
