"""Third pass: the branch, commits, pull requests, commands, test results, tasks and files."""

import re
from collections import Counter
from collections.abc import Iterator

from sessionsearch.model import Event
from sessionsearch.recovery.facts import Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.state import COMMIT, Run, WorkingState
from sessionsearch.recovery.text import code_span, shortened

LOGGED_COMMIT = re.compile(r"^[0-9a-f]{7,12} .+", re.MULTILINE)
PULL_REQUEST = re.compile(r"https://[\w.-]+/[\w./-]{1,200}?/(?:pull|merge_requests|pull-requests)/\d+")
TEST_RESULT = re.compile(
    r"^.{0,80}?\b(?:\d+ (?:tests? |examples?, \d+ )?(?:passed|passing|pass|failed|failing|fail|failures?)\b"
    r"|Tests run: \d|Ran \d+ tests?).{0,100}$|^(?:--- FAIL: |FAIL\t|ok  \t).{1,100}$",
    re.MULTILINE,
)
# A pipe hides the exit status, so output has a say.
FAILED = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:failed|failing|fail|failures?)\b|^(?:--- )?FAIL\b|^Traceback ", re.MULTILINE
)
ERROR = re.compile(r"(?i)^.{0,120}(?:error|fatal|fail|cannot|denied|not found|refused).*", re.MULTILINE)
LOOKS_ONLY = re.compile(
    r"(?:\S*/)?(?:cat|sed|ls|rg|grep|head|tail|find|fd|wc|nl|echo|printf|pwd|which|sleep|awk|jq|tree|stat|diff|true|for|if|\["
    r"|git(?: -C \S+)? (?:status|diff|log|show|add|commit|branch|grep|rev-parse|blame|ls-\w+|remote))(?!\S)"
)
PREAMBLE = re.compile(r"cd \S+ *(?:&&|;) *")
TRIMMING = re.compile(r" *(?:2>&1|\| *(?:head|tail|grep)\b[^|&;]*)")
LONGEST_COMMAND = 240
LEAST_VALUE = 0.03
RECENT_COMMANDS = 600


class StateFacts:
    """The working state as candidates. Each is dropped if the text that identifies it survived."""

    def __init__(self, history: History, state: WorkingState) -> None:
        self.history, self.state = history, state
        self.runs = list(state.runs.values())[-RECENT_COMMANDS:]

    def _fact(
        self, text: str, position: int, value: float, *keys: str, event: Event | None = None
    ) -> Iterator[Candidate]:
        if self.history.lost[position] and not (keys and all(map(self.history.survived, keys))):
            event = event or self.history.events[position]
            yield Candidate(section="state", text=text, event=event, position=position, value=value)

    def of_git(self) -> Iterator[Candidate]:
        branch, position = self.state.branch
        if branch:
            yield from self._fact(
                f"On branch {code_span(branch)}", position, 0.05 if branch in ("main", "master") else 1, branch
            )
        commits = [
            (match[0], run.position)
            for run in self.runs
            if "git " in run.command
            for match in COMMIT.finditer(run.output)
        ]
        for age, (commit, position) in enumerate(reversed(commits[-8:])):
            digest = commit.partition("]")[0].split()[-1]
            yield from self._fact(f"Committed {code_span(shortened(commit, 160))}", position, 0.4 / (1 + age), digest)
        logs = [run for run in self.runs if " log " in run.command and "git " in run.command]
        if logs and (logged := LOGGED_COMMIT.search(logs[-1].output)) and not commits:
            text = f"Top of the last git log: {code_span(shortened(logged[0], 120))}"
            yield from self._fact(text, logs[-1].position, 0.15, logged[0][:7])
        for age, (url, position) in enumerate(reversed(list(self._pull_requests().items())[-4:])):
            yield from self._fact(f"Pull request {code_span(url)}", position, 0.6 / (1 + 2 * age), url)

    def _pull_requests(self) -> dict[str, int]:
        """Those that the session opened or looked at by itself, not those that some output merely mentions."""
        sources = [
            (run.position, run.output)
            for run in self.runs
            if run.ok is not False
            and re.search(r"\b(?:pr|mr) (?:create|view|edit)|_pull_request", run.command or run.call.tool)
        ]
        sources += [(n, e.text) for n, e in enumerate(self.history.events) if e.action == "pull_request"]
        return {match[0]: position for position, text in sorted(sources) if (match := PULL_REQUEST.search(text))}

    def of_commands(self) -> Iterator[Candidate]:
        """Each command's last outcome, where it did more than look."""
        latest: dict[str, Run] = {}
        uses: Counter[str] = Counter()
        for run in self.runs:
            command = PREAMBLE.sub("", run.command.strip(), count=1)
            essence = TRIMMING.sub("", command)
            parts = re.split(r" *(?:&&|\|\||;|\n) *", essence)
            if 0 < len(command) <= LONGEST_COMMAND and "\n" not in command and not all(map(LOOKS_ONLY.match, parts)):
                latest.pop(essence, None)
                latest[essence] = run._replace(command=command)
                uses[essence] += 1
        has_tested = False
        kinds: Counter[str] = Counter()
        for age, (essence, run) in enumerate(reversed(list(latest.items())[-60:])):
            failed = run.ok is False or bool(FAILED.search(run.output))
            results = TEST_RESULT.findall(run.output)
            kind = " ".join(essence.split()[:2])  # variations on one command teach little
            value = (
                0.22
                * min(uses[essence], 4) ** 0.8
                / (1 + age / 3)
                * (0.5 if failed and age else 1)
                * 0.5 ** kinds[kind]
            )
            kinds[kind] += uses[essence] == 1
            if value < LEAST_VALUE and (has_tested or not results):
                continue
            shown = [line for line in results if bool(FAILED.search(line)) == failed][-1:] or results[-1:]
            if shown and shown[0].startswith("ok  \t"):  # one line per package, none of which sums up the run
                value, has_tested, shown = value if has_tested else 1, True, []
            elif shown and not has_tested:
                value, has_tested = 1, True
            elif failed:
                shown = shown or ERROR.findall(run.output)[:1]
            else:
                shown = []  # an older count has been overtaken
            label = "Failed" if failed else "Worked" if run.ok else "Ran"
            text = f"{label}: {code_span(run.command)}" + "".join(
                f" → {code_span(shortened(s.strip(), 140))}" for s in shown
            )
            yield from self._fact(text, run.position, value, essence, *shown, event=run.call)

    def of_work(self) -> Iterator[Candidate]:
        """Open tasks and modified files."""
        if tasks := [
            task for task in self.state.open_tasks() if not self.history.survived(task.partition(" (in p")[0])
        ]:
            yield from self._fact(f"Open tasks: {'; '.join(tasks[:12])}", self.state.steps_position, 2)
        files = [
            (path, position)
            for path, position in self.state.files.items()
            if self.history.lost[position] and not self.history.survived(path.rpartition("/")[2])
        ]
        if recent := files[-8:]:
            more = f" and {len(files) - len(recent)} more" * (len(files) > len(recent))
            yield from self._fact(
                f"Modified {', '.join(code_span(path) for path, _ in recent)}{more}", recent[-1][1], 0.8
            )
