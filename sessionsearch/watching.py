"""Keep the archive current, open sessions for hand-overs, and recap sessions that have come to rest."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

from sessionsearch.api import SessionSearch
from sessionsearch.errors import SessionSearchError
from sessionsearch.handover import pending
from sessionsearch.model import Session

LEAST_TURNS, LEAST_NEW_TURNS = 3, 2
INGEST_SECONDS = 300
"""How often a full ingest makes vectors and finds the folders of agents that are new."""
LONGEST_SLEEP_SECONDS = 10
TICK_MILLISECONDS = 100


def changes(history: SessionSearch, sleep_seconds: float, warn: Callable[[str], None]) -> Iterator[None]:
    """Take in what is new whenever a source changes or `sleep_seconds` pass, and yield each time. It never ends."""
    (handovers := history.home / pending.FOLDER).mkdir(mode=0o700, exist_ok=True)
    while True:
        ingest_at, wake_at = time.monotonic() + INGEST_SECONDS, 0.0
        for has_changed in _ticks(history.status().sources, handovers):
            if not has_changed and time.monotonic() < wake_at:
                continue
            is_due = time.monotonic() > ingest_at
            try:
                history.ingest() if is_due else history.catch_up(seconds=LONGEST_SLEEP_SECONDS)
            except (SessionSearchError, OSError) as error:  # such as a disk that is full for now
                warn(str(error))
            wake_at = time.monotonic() + min(sleep_seconds, LONGEST_SLEEP_SECONDS)
            yield
            if is_due:
                break


def _ticks(sources: Sequence[str], handovers: Path) -> Iterator[bool]:
    """Whether anything has changed, several times a second.

    A file is watched through its folder, because a database's new rows go to a `-wal` file that comes and goes.
    """
    import watchfiles

    files = tuple(source for source in sources if Path(source).is_file())
    watch = partial(
        watchfiles.watch,
        handovers,
        watch_filter=None,
        rust_timeout=TICK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    trees = watch(*set(sources).difference(files))
    folders = watch(*{Path(file).parent for file in files}, recursive=False)
    for in_trees, in_folders in zip(trees, folders, strict=True):
        yield bool(in_trees) or any(path.removesuffix("-wal") in files for _, path in in_folders)


class Recaps:
    """Codex's rules: a session is due once it has rested, with three finished turns and two since its last recap."""

    def __init__(
        self, history: SessionSearch, idle_minutes: float, *, started: datetime, project: str | None = None
    ) -> None:
        self.history, self.idle, self.project = history, timedelta(minutes=idle_minutes), project
        self._since = started - self.idle  # what was due before we started is old news
        self._considered: dict[str, str | None] = {}
        self._turns_at_recap: dict[str, int] = {}

    def due(self) -> Iterator[Session]:
        latest = datetime.now(UTC) - self.idle
        for session in self.history.sessions(project=self.project):
            ended = datetime.fromisoformat(session.ended) if session.ended else None
            if (
                not (ended and self._since <= ended <= latest)
                or self._considered.get(session.session_id) == session.ended
            ):
                continue
            self._considered[session.session_id] = session.ended
            turns = self._finished_turns(session)
            if turns >= max(LEAST_TURNS, self._turns_at_recap.get(session.session_id, 0) + LEAST_NEW_TURNS):
                self._turns_at_recap[session.session_id] = turns
                yield session

    def _finished_turns(self, session: Session) -> int:
        events = self.history.events(session.session_id, kinds=("user", "assistant"))
        sides = [event.kind for event in events if not event.abandoned]
        return sum(pair == ("user", "assistant") for pair in pairwise(sides))


class Opener:
    """Runs a shell command for each hand-over that is armed from now on, one at a time."""

    def __init__(self, history: SessionSearch, command: str, project: str | None = None) -> None:
        self.history, self.command, self.project = history, command, project
        self._known = set(pending.waiting(history.home))
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def open_next(self) -> bool:
        """Start the command, if a new hand-over waits."""
        for armed in pending.waiting(self.history.home):
            if armed in self._known:
                continue
            self._known.add(armed)
            if Path(armed.worktree).is_dir() and self.project in (None, self.history.project(armed.worktree)):
                # Names reach the command only as variables, so they are never read as shell syntax.
                variables = {
                    "SESSIONSEARCH_WORKTREE": armed.worktree,
                    "SESSIONSEARCH_PROMPT": armed.path,
                    "SESSIONSEARCH_SESSION": armed.session_id,
                }
                self._process = subprocess.Popen(
                    self.command, shell=True, cwd=armed.worktree, env=os.environ | variables
                )
                return True
        return False
