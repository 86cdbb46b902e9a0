"""Hand a session's work to the next session that starts in its worktree, in either agent."""

import time
from pathlib import Path

from sessionsearch import marker
from sessionsearch.api import SessionSearch
from sessionsearch.handover.pending import Handover, prompt_path, put
from sessionsearch.model import Session
from sessionsearch.recovery.resume import BYTES_PER_TOKEN
from sessionsearch.repository import find_repository, worktree_of

POINTER = (
    "This session carries on the one above, whose record is quoted from its transcript."
    " The fuller hand-over is the file {}"
)
STRETCHES = (1.2, 1.1, 1)
"""A resume prompt can leave part of its budget unused, so larger ones are tried first."""


def arm(history: SessionSearch, session: str, *, budget: int, about: str | None) -> Handover:
    """Write a resume prompt for the next session, in place of any that waits in that worktree."""
    whole = history.resume(session, budget=budget, about=about)
    worktree = _destination(history, history.session(session))
    path = prompt_path(history.home, worktree)
    pointer = marker.wrap("resume", POINTER.format(path)) + "\n"
    room = marker.MOST_BYTES - len(pointer.encode())
    budgets = (min(budget, int(stretch * room / BYTES_PER_TOKEN)) for stretch in STRETCHES)
    briefs = (history.resume(session, budget=tokens, about=about, prefix=False).text for tokens in budgets)
    handover = Handover(
        session_id=whole.session_id,
        worktree=str(worktree),
        path=str(path),
        expires=time.time() + 60 * history.settings.handover_minutes,
        brief=next(brief for brief in briefs if len(brief.encode()) <= room) + pointer,
    )
    put(handover, whole.text)
    return handover


def _destination(history: SessionSearch, session: Session) -> Path:
    """Here, if this is a worktree of the session's repository or its own folder is gone; otherwise where it ran."""
    is_in_its_repository = find_repository(Path.cwd()) and history.project() == session.project
    return worktree_of(Path.cwd() if is_in_its_repository or not Path(session.cwd).is_dir() else Path(session.cwd))
