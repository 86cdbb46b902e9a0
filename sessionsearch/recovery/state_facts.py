"""Third pass: the branch, pull requests, commits, files, commands, test results and open tasks."""

import re
from collections.abc import Iterator

from sessionsearch.markdown import code_span
from sessionsearch.model import Event
from sessionsearch.recovery.commands import outcomes
from sessionsearch.recovery.facts import Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.state import WorkingState
from sessionsearch.recovery.text import shortened

LOGGED_COMMIT = re.compile(r"^[0-9a-f]{7,12} .+", re.MULTILINE)
PULL_REQUEST = re.compile(r"https://[\w.-]+/[\w./-]{1,200}?/(?:pull|merge_requests|pull-requests)/\d+")
OWN_PULL_REQUEST = re.compile(r"\b(?:pr|mr) (?:create|view|edit)|_pull_request")
BRANCH, PULL_REQUESTS, COMMITS, FILES, COMMANDS, TASKS = range(6)


class StateFacts:
    """The working state as candidates. Each is dropped if the text that identifies it survived."""

    def __init__(self, history: History, state: WorkingState) -> None:
        self.history, self.state = history, state

    def of_git(self) -> Iterator[Candidate]:
        branch, position = self.state.branch
        if branch:
            value = 0.05 if branch in ("main", "master") else 1
            yield from self._fact(BRANCH, f"On branch {code_span(branch)}", position, value, branch)
        for age, (url, position) in enumerate(reversed(list(self._pull_requests().items())[-4:])):
            yield from self._fact(PULL_REQUESTS, f"Pull request {code_span(url)}", position, 0.6 / (1 + 2 * age), url)
        for age, (commit, position) in enumerate(reversed((commits := self.state.commits())[-8:])):
            text, digest = f"Committed {code_span(shortened(commit, 160))}", commit.partition("]")[0].split()[-1]
            yield from self._fact(COMMITS, text, position, 0.4 / (1 + age), digest)
        logs = [run for run in self.state.runs() if " log " in run.command and "git " in run.command]
        if logs and not commits and (logged := LOGGED_COMMIT.search(logs[-1].output)):
            text = f"Top of the last git log: {code_span(shortened(logged[0], 120))}"
            yield from self._fact(COMMITS, text, logs[-1].position, 0.15, logged[0][:7])

    def of_commands(self) -> Iterator[Candidate]:
        for run, text, value, keys in outcomes(self.state):
            yield from self._fact(COMMANDS, text, run.position, value, *keys, event=run.call)

    def of_work(self) -> Iterator[Candidate]:
        """Open tasks and modified files."""
        survived = self.history.survived
        if tasks := [task for task in self.state.open_tasks() if not survived(task.removesuffix(" (in progress)"))]:
            text = f"{self.state.tasks_title()}: {'; '.join(tasks[:12])}"
            yield from self._fact(TASKS, text, self.state.steps_position, 2)
        files = [
            (path, position)
            for path, position in self.state.files.items()
            if self.history.lost[position] and not survived(path.rpartition("/")[2])
        ]
        if recent := files[-8:]:
            more = f" and {len(files) - len(recent)} more" * (len(files) > len(recent))
            text = f"Modified {', '.join(code_span(path) for path, _ in recent)}{more}"
            yield from self._fact(FILES, text, recent[-1][1], 0.8)

    def _fact(
        self, group: int, text: str, position: int, value: float, *keys: str, event: Event | None = None
    ) -> Iterator[Candidate]:
        if self.history.lost[position] and not (keys and all(map(self.history.survived, keys))):
            event = event or self.history.events[position]
            yield Candidate(section="state", group=group, text=text, event=event, position=position, value=value)

    def _pull_requests(self) -> dict[str, int]:
        """Those that the session opened or looked at by itself, not those that some output merely mentions."""
        sources = [
            (run.position, run.output)
            for run in self.state.runs()
            if run.ok is not False and OWN_PULL_REQUEST.search(run.command or run.call.tool)
        ]
        sources += [(n, e.text) for n, e in enumerate(self.history.events) if e.action == "pull_request"]
        return {match[0]: position for position, text in sorted(sources) if (match := PULL_REQUEST.search(text))}
