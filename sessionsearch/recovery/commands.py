"""What each command that did more than look last came to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sessionsearch.markdown import code_span
from sessionsearch.recovery.state import Run, WorkingState
from sessionsearch.recovery.text import shortened

TEST_RESULT = re.compile(
    r"^.{0,80}?\b(?:\d+ (?:tests? |examples?, \d+ )?(?:passed|passing|pass|failed|failing|fail|failures?)\b"
    r"|Tests run: \d|Ran \d+ tests?).{0,100}$|^(?:--- FAIL: |FAIL\t|ok  \t).{1,100}$",
    re.MULTILINE,
)
# A pipe hides the exit status, so output has a say.
FAILED = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:failed|failing|fail|failures?)\b|^(?:--- )?FAIL\b|^Traceback ", re.MULTILINE
)
CLEAR_ERROR = re.compile(
    r"^(?:.{0,60}?(?:\b[A-Z]\w+(?:Error|Exception)|\berror(?:\[\w+\]| [A-Z]+\d+)?|\bfatal)"
    r"|[ \t]*\S{1,200}?\.\w+:\d+(?::\d+)?): +\S.*",
    re.MULTILINE,
)
LIKELY_ERROR = re.compile(r"(?i)^.{0,120}?\b(?:error|fatal|fail\w*|cannot|denied|not found|refused)\b.*", re.MULTILINE)
ROUTINE = re.compile(
    r"(?:\S*/)?(?:cat|sed|ls|rg|grep|head|tail|find|fd|wc|nl|echo|printf|pwd|which|sleep|awk|jq|tree|stat|diff|true|for"
    r"|if|\[|test|file|cd|rm|mkdir|chmod|do|done|then|fi|\S+ (?:--version|--help)"
    r"|gh (?:auth|(?:pr|run) (?:view|diff|list))"
    r"|git(?: -C \S+)? (?:status|diff|log|show|add|commit|branch|grep|rev-parse|blame|ls-\w+|remote|fetch|reset))(?!\S)"
)
PREAMBLE = re.compile(r"^cd \S+ *(?:&&|;) *")
TRIMMING = re.compile(r""" *(?:2>&1|\| *(?:head|tail|grep)\b(?:"[^"]*"|'[^']*'|[^|&;])*?(?= *(?:[|&;]|$)))""")
SEPARATOR = re.compile(r" *(?:&&|\|\||;) *")
QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|\\.""")
MASKING = re.compile(r"\|[|&]?|;|(?<![&>])&(?![&>])")
"""The exit status of what comes before one of these is lost."""
ENDS_IN_GREP = re.compile(r"(?<!\|)\| *grep\b[^|&;]*$")
PASSED = re.compile(r"\b[1-9]\d* (?:tests? )?pass|^ok  \t", re.MULTILINE)
ERRORS = re.compile(r"\b[1-9]\d* errors?\b")
LONGEST_COMMAND = 240
RECENT_COMMANDS = 60
LEAST_VALUE = 0.03


class Outcome(NamedTuple):
    run: Run
    text: str
    value: float
    keys: list[str]
    """If all of these survived, it has nothing to add."""


def outcomes(state: WorkingState) -> Iterator[Outcome]:
    """Newest first. The last test result comes before all else, and a run is dropped if all its steps worked later."""
    has_tested = False
    kinds: Counter[str] = Counter()
    worked: set[str] = set()
    for age, (command, runs) in enumerate(reversed(list(_by_command(state.runs()).items())[-RECENT_COMMANDS:])):
        run, steps = runs[-1], SEPARATOR.split(command)
        failed, has_worked = _has_failed(run), _has_worked(run, steps)
        if worked.issuperset(steps):
            continue
        worked.update(steps if has_worked else ())
        kind = " ".join(command.split()[:2])  # variations on one command teach little
        value = (
            0.22
            * min(len(runs), 4) ** 0.8
            / (1 + age / 3)
            * 0.5 ** (kinds[kind] + (age > 0 and (failed or not run.ok)))
        )
        kinds[kind] += len(runs) == 1
        result = None if has_tested and not failed else _test_result(run, failed)
        if is_last_test := result is not None and not has_tested:
            value, has_tested = 1, True
        if value < LEAST_VALUE:
            continue
        errors = [CLEAR_ERROR, LIKELY_ERROR] if failed else [] if has_worked else [CLEAR_ERROR]
        shown = list(dict.fromkeys(filter(None, [result, _error(run, *errors)])))
        label = "Failed" if failed else "Worked" if has_worked else "Ran"
        text = f"{label}: {code_span(command)}" + " →" * bool(shown) + ",".join(f" {code_span(s)}" for s in shown)
        if (failed or is_last_test) and state.edited_between(run.position):
            text += " (before later edits)"
        elif has_worked:
            text += _fix(runs, state)
        yield Outcome(run, text, value, [command, *shown])


def _by_command(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Each command's runs, the last used last, without what only trims its output."""
    found: dict[str, list[Run]] = {}
    for run in runs:
        command = PREAMBLE.sub("", run.command.strip())
        if 0 < len(command) <= LONGEST_COMMAND and "\n" not in command:
            command = TRIMMING.sub("", command)
            if not all(map(ROUTINE.match, SEPARATOR.split(command))):
                found[command] = [*found.pop(command, ()), run]
    return found


def _has_failed(run: Run) -> bool:
    found_nothing = ENDS_IN_GREP.search(QUOTED.sub("_", run.command))  # the status is then grep's
    return (run.ok is False and not found_nothing) or bool(FAILED.search(run.output))


def _has_worked(run: Run, steps: Sequence[str]) -> bool:
    """After `|| true`, `; echo` or `| tail` the status proves nothing, and only passing tests speak for themselves."""
    if not run.ok or _has_failed(run):
        return False
    *masked, _ = MASKING.split(QUOTED.sub("_", run.command).strip("; \n"))
    if all(ROUTINE.match(step.strip()) for part in masked for step in SEPARATOR.split(part)):
        return True
    is_alone = sum(not ROUTINE.match(step) for step in steps) == 1
    return is_alone and bool(PASSED.search(run.output)) and not ERRORS.search(run.output)


def _test_result(run: Run, failed: bool) -> str | None:
    """The line that sums up a run of tests: None if it was none, and empty if no one line does."""
    if not (lines := TEST_RESULT.findall(run.output)):
        return None
    line = ([line for line in lines if bool(FAILED.search(line)) == failed] or lines)[-1]
    return "" if line.startswith(("ok  \t", "FAIL\t")) else shortened(line.strip(), 140)  # Go prints one per package


def _error(run: Run, *patterns: re.Pattern[str]) -> str:
    found = (match[0] for pattern in patterns for match in pattern.finditer(run.output))
    return shortened(next((line for line in found if not TEST_RESULT.match(line)), "").strip(), 140)


def _fix(runs: Sequence[Run], state: WorkingState) -> str:
    """The error of the run before the last, and the edits that ended it."""
    if len(runs) < 2 or not _has_failed(runs[-2]) or not (error := _error(runs[-2], CLEAR_ERROR)):
        return ""
    files = state.edited_between(runs[-2].position, runs[-1].position)
    return f", once edits to {', '.join(map(code_span, files))} had fixed {code_span(error)}" * (0 < len(files) < 3)
