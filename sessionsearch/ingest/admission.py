"""Decide whether a recognised file may enter the archive."""

from pathlib import Path

from sessionsearch.archive import FileKey
from sessionsearch.archive.places import Place, add_place
from sessionsearch.index.projects import plain_remote
from sessionsearch.repository import find_repository
from sessionsearch.store import Store


def admit(store: Store, key: FileKey) -> bool:
    """Also records the repository of an admitted session, which may be gone by the next ingest."""
    if store.archive.is_forgotten(key.session_id):
        return False
    if key.cwd and (found := find_repository(Path(key.cwd))):
        repository, worktree, remote = found
        add_place(store.archive, store.machine, key.cwd, Place(repository, worktree, plain_remote(remote)))
    return True
