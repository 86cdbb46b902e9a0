"""Group sessions into projects: a repository with its worktrees, subfolders and clones."""

import re
from collections import defaultdict
from collections.abc import Mapping

from sessionsearch.index.catalog import Index

Places = Mapping[tuple[str, str], tuple[str, str, str]]
"""Repository, worktree and remote by machine and working directory."""

LONGEST_PATH = 4096
NESTED_WORKTREE = re.compile(r"[/\\](?:\.worktrees|\.claude[/\\]worktrees)[/\\][^/\\]+")
REMOTE = re.compile(r"(?:[\w+.-]+://)?(?:[^/]*@)?([^/:]+)(?::\d+(?=/))?[:/]+(.+?)(?:\.git)?/*")


def plain_remote(url: str) -> str:
    """`host/owner/name`, whatever the protocol, and without credentials."""
    match = REMOTE.fullmatch(url[:500].strip())
    return f"{match[1]}/{match[2]}".lower() if match else ""


def settle(index: Index, places: Places, this_machine: str) -> None:
    """Set every thread's project and worktree. The outcome does not depend on the order of ingest."""
    threads = index.threads("cwd != ''")
    in_git = {t.cwd for t in threads if t.branch not in ("", "HEAD")}
    located: dict[int, tuple[str, str]] = {}
    remotes: dict[str, str] = {}
    preference: dict[str, tuple[bool, bool, int, str]] = {}
    for thread in threads:
        place = places.get((thread.machine, thread.cwd))
        repository, worktree, remote = place or (*_presumed(thread.cwd, in_git), "")
        located[thread.id] = repository, worktree
        if remote := remote or plain_remote(thread.remote):
            remotes[repository] = min(remote, remotes.get(repository, remote))
        rank = thread.machine != this_machine, place is None, len(repository), repository
        preference[repository] = min(rank, preference.get(repository, rank))
    clones = defaultdict(list)
    for repository, remote in remotes.items():
        clones[remote].append(repository)
    projects = {clone: min(group, key=preference.__getitem__) for group in clones.values() for clone in group}
    index.db.executemany(
        "UPDATE threads SET project = ?1, worktree = ?2 WHERE id = ?3 AND (project, worktree) != (?1, ?2)",
        [(projects.get(repository, repository), worktree, id) for id, (repository, worktree) in located.items()],
    )
    index.db.execute(
        "UPDATE threads SET project = main.project FROM threads main WHERE threads.subagent != ''"
        " AND main.session_id = threads.session_id AND main.subagent = '' AND main.project NOT IN ('', threads.project)"
    )


def _presumed(cwd: str, in_git: set[str]) -> tuple[str, str]:
    """The repository and worktree of a folder that was gone before it could be looked at."""
    if nested := NESTED_WORKTREE.search(cwd):
        return cwd[: nested.start()], cwd[: nested.end()]
    outer = (cwd[: slash.start()] for slash in re.finditer(r"[/\\]", cwd[:LONGEST_PATH]))
    root = next((folder for folder in outer if folder in in_git), cwd)
    return root, root
