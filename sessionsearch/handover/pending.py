"""Armed hand-overs in the store: at most one for each worktree."""

import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from sessionsearch.repository import worktree_of
from sessionsearch.writing import write_atomically

FOLDER, PROMPT, ARMED = "handovers", "resume-prompt.md", "armed.json"


class Handover(msgspec.Struct, frozen=True, kw_only=True):
    session_id: str
    worktree: str
    path: str
    """The whole resume prompt."""
    expires: float
    """In seconds since the epoch."""
    brief: str
    """What a hook delivers: as much as fits under the clients' cap, then `path`."""


def prompt_path(home: Path, worktree: Path) -> Path:
    return home / FOLDER / sha256(os.fsencode(os.path.normcase(worktree))).hexdigest()[:12] / PROMPT


def put(handover: Handover, prompt: str) -> None:
    write_atomically(path := Path(handover.path), [prompt.encode()])
    write_atomically(path.with_name(ARMED), [msgspec.json.encode(handover)])


def take(home: Path, folder: Path) -> Handover | None:
    """Disarm the hand-over that waits in a folder's worktree. One caller gets it, unless it is stale."""
    armed = prompt_path(home, worktree_of(folder)).with_name(ARMED)
    try:
        taken = armed.replace(armed.with_name(f"taken-{os.getpid()}.json"))
    except FileNotFoundError:
        return None
    try:
        return _if_fresh(taken)
    finally:
        taken.unlink(missing_ok=True)


def waiting(home: Path) -> list[Handover]:
    """Every armed hand-over that is not stale."""
    return list(filter(None, map(_if_fresh, sorted(home.glob(f"{FOLDER}/*/{ARMED}")))))


def _if_fresh(path: Path) -> Handover | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        handover = msgspec.json.decode(path.read_bytes(), type=Handover)
        return handover if handover.expires > time.time() else None
    return None
