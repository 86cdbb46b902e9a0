"""Find the session or project that a person means."""

from collections.abc import Iterable
from pathlib import Path

from sessionsearch.errors import NotFoundError, SessionSearchError
from sessionsearch.index import Index, Thread
from sessionsearch.index.projects import plain_remote
from sessionsearch.repository import find_repository
from sessionsearch.wording import project_name

HAS_EVENTS = "events > 0 AND session_id != ''"


def complete(prefix: str, known: Iterable[str], what: str = "session") -> str:
    """The one id among `known` that is or starts with `prefix`, in any letter case."""
    wanted = prefix.strip().lower()
    matches = sorted({id for id in known if wanted and id.lower().startswith(wanted)}, key=lambda id: (len(id), id))
    if not matches:
        raise NotFoundError(f"no {what} starts with {prefix!r}")
    if len(matches) > 1 and matches[0].lower() != wanted:
        listed = ", ".join(matches[:3]) + ("…" if len(matches) > 3 else "")
        raise SessionSearchError(f"{prefix!r} starts {len(matches)} {what}s: {listed}")
    return matches[0]


def session_id(index: Index, prefix: str) -> str:
    select = f"SELECT session_id FROM threads WHERE {HAS_EVENTS}"
    return complete(prefix, index.column(f"{select} AND session_id = ?", prefix) or index.column(select))


def find_thread(index: Index, name: str | None, folder: Path | None = None) -> Thread:
    """The thread named `SESSION` or `SESSION/SUBAGENT`; without a name, the newest one with real work in `folder`."""
    if name is None:
        return _newest(index, (folder or Path.cwd()).resolve())
    prefix, _, subagent = name.partition("/")
    threads = index.threads(f"{HAS_EVENTS} AND session_id = ?", session_id(index, prefix))
    if subagent:
        subagent = complete(subagent, (thread.subagent for thread in threads), "subagent")
    return next((thread for thread in threads if thread.subagent == subagent), threads[0])


def _newest(index: Index, folder: Path) -> Thread:
    project, worktree = place_of(index, folder)
    threads = index.threads(f"{HAS_EVENTS} AND subagent = '' AND project = ?", project)
    real = [thread for thread in threads if thread.prompts and index.has_reply(thread)]
    if not real:
        raise NotFoundError(f"no session has worked in {project}; name one (see `sessionsearch list`)")
    return next((thread for thread in real if thread.worktree == worktree), real[0])


def lineage(index: Index, thread: Thread) -> list[str]:
    """A thread's session and those that it was forked or handed over from, nearest first."""
    found, parent = [thread.session_id], thread.parent
    while parent and parent not in found:
        found.append(parent)
        parent = index.value("SELECT parent FROM threads WHERE session_id = ? AND subagent = ''", parent)
    return found


def place_of(index: Index, folder: Path) -> tuple[str, str]:
    """The project and the worktree that a folder belongs to, whether or not any session has run in it."""
    known = {
        path: (project, worktree)
        for project, worktree, cwd in index.db.execute("SELECT DISTINCT project, worktree, cwd FROM threads")
        for path in (cwd, worktree, project)
    }
    if found := find_repository(folder):
        repository, worktree, url = found
        if repository in known or not (remote := plain_remote(url)):
            return known.get(repository, (repository,))[0], worktree
        return next((t.project for t in index.threads() if plain_remote(t.remote) == remote), repository), worktree
    # Outside a repository, a subfolder belongs to the nearest folder that had sessions, unless that is home or above.
    outer = (parent for parent in folder.parents if not Path.home().is_relative_to(parent))
    return next((known[str(path)] for path in (folder, *outer) if str(path) in known), (str(folder), str(folder)))


def projects_named(index: Index, name: str | Path) -> list[str]:
    """The projects that a name or a folder stands for."""
    known = index.column("SELECT DISTINCT project FROM threads")
    if str(name) in known:
        return [str(name)]
    if named := [project for project in known if project_name(project).lower() == str(name).lower()]:
        return named
    return [place_of(index, Path(name).expanduser().resolve())[0]]
