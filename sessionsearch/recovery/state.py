"""The working state, replayed from tool calls and their outcomes."""

import math
import re
from typing import NamedTuple

from sessionsearch.markdown import one_line
from sessionsearch.model import Event, Step
from sessionsearch.recovery.text import shortened

COMMIT = re.compile(r"^\[(\S+)(?: \(root-commit\))? [0-9a-f]{7,40}\] .+", re.MULTILINE)
BRANCH = re.compile(r"^(?:Switched to (?:a new )?branch '(.+)'|On branch (\S+)$|## (\S+?)\.\.\.\S)", re.MULTILINE)
RESET = re.compile(r"\bgit reset (?:--\w+ )?HEAD[~^]([1-9])?(?= *(?:$|[&;]))")
OUTPUT_CHARACTERS = 3000
RECENT_RUNS = 600
DONE = ("completed", "deleted", "cancelled", "done")


class Run(NamedTuple):
    command: str
    ok: bool | None
    output: str
    call: Event
    position: int


class WorkingState:
    def __init__(self, events: list[Event], worktree: str) -> None:
        self.events, self.worktree = events, worktree.replace("\\", "/").rstrip("/") + "/"
        self.files: dict[str, int] = {}
        """Each file that was changed, the most recent last, with the position of that change."""
        self.steps: dict[str, Step] = {}
        self.steps_position = 0
        self.branch = ("", 0)
        self._runs: dict[str, Run] = {}
        self._edits: list[tuple[int, str]] = []
        self._replay()

    def _replay(self) -> None:
        calls: dict[str, Event] = {}
        recorded_branch = ""
        refused = {event.call for event in self.events if event.ok is False}
        for position, event in enumerate(self.events):
            if event.branch not in ("", "HEAD", recorded_branch):
                self.branch = (recorded_branch := event.branch), position
            if event.action in ("plan", "task") and event.call not in refused:
                self._update_steps(event, position)
            if event.kind == "tool_call":
                calls[event.call] = event
            elif event.kind == "tool_result":
                self._settle(event if event.action else calls.get(event.call, event), event, position)

    def _settle(self, call: Event, result: Event, position: int) -> None:
        if call.action == "edit" and result.ok:
            for path in call.files:
                path = path.replace("\\", "/").removeprefix(self.worktree)
                self.files.pop(path, None)
                self.files[path] = position
                self._edits.append((position, path))
        if call.command or "pull_request" in call.tool:
            key = call.call or call.ref
            earlier = self._runs.pop(key, None) or Run("", None, "", call, position)
            output = _ends(f"{earlier.output}\n{result.text}")
            self._runs[key] = Run(call.command, earlier.ok if result.ok is None else result.ok, output, call, position)
            if "git " in call.command and (named := [*BRANCH.finditer(output), *COMMIT.finditer(output)]):
                last = max(named, key=re.Match.start)
                self.branch = last[last.lastindex or 0], position

    def _update_steps(self, event: Event, position: int) -> None:
        if event.action == "plan":
            self.steps = {}
        for step in event.steps:
            old = self.steps.get(step.id or step.text, step)
            self.steps[step.id or step.text] = Step(step.text or old.text, step.status or old.status)
        self.steps_position = position

    def runs(self) -> list[Run]:
        return list(self._runs.values())[-RECENT_RUNS:]

    def edited_between(self, start: int, end: float = math.inf) -> list[str]:
        return list(dict.fromkeys(path for position, path in self._edits if start < position < end))

    def commits(self) -> list[tuple[str, int]]:
        """Git's line for each commit that was not amended or reset since, with its position."""
        found: list[tuple[str, int]] = []
        for run in self.runs():
            if "git " not in run.command:
                continue
            made = [(match[0], run.position) for match in COMMIT.finditer(run.output)]
            if reset := run.ok and RESET.search(run.command):
                del found[-int(reset[1] or 1) :]
            elif made and "--amend" in run.command:
                del found[-1:]
            found += made
        return found

    def tasks_title(self) -> str:
        """Agents often leave a plan behind without closing it."""
        requests = sum(event.kind == "user" for event in self.events[self.steps_position :])
        return "Open tasks" + f" (not updated in the last {requests} requests)" * (requests > 1)

    def open_tasks(self) -> list[str]:
        return [
            shortened(one_line(step.text), 200) + (" (in progress)" if step.status == "in_progress" else "")
            for step in self.steps.values()
            if step.text and step.status not in DONE
        ]


def _ends(output: str) -> str:
    return (
        output
        if len(output) <= 2 * OUTPUT_CHARACTERS
        else f"{output[:OUTPUT_CHARACTERS]}\n{output[-OUTPUT_CHARACTERS:]}"
    )
