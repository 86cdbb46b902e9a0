"""Decide whether a recognised file may enter the archive."""

import io
import re
from pathlib import Path
from typing import BinaryIO

from sessionsearch.archive import FileKey
from sessionsearch.archive.places import Place, add_place
from sessionsearch.index.projects import plain_remote
from sessionsearch.repository import find_repository
from sessionsearch.store import Store

POSSIBLE_ID = re.compile(r"[\w.:@-]+")


def admit(store: Store, key: FileKey) -> bool:
    """Also records the repository of an admitted session, which may be gone by the next ingest."""
    if store.archive.is_forgotten(key.session_id):
        return False
    if key.cwd and (found := find_repository(Path(key.cwd))):
        repository, worktree, remote = found
        add_place(store.archive, store.machine, key.cwd, Place(repository, worktree, plain_remote(remote)))
    return True


def without_forgotten(store: Store, content: BinaryIO) -> BinaryIO:
    """A file about many sessions, without its lines on forgotten or excluded ones. It is seekable, and at its start."""
    forgotten = set(store.archive.column("SELECT id FROM forgotten"))
    # A line can be met before the transcript that shows its project, so with exclusions it must name an archived one.
    archived = set(store.archive.column("SELECT session_id FROM files UNION SELECT subagent FROM files"))

    def is_kept(line: bytes) -> bool:
        named = POSSIBLE_ID.findall(line.decode(errors="replace"))
        return forgotten.isdisjoint(named) and not (store.settings.exclude and archived.isdisjoint(named))

    content.seek(0)
    if not (forgotten or store.settings.exclude):
        return content
    return io.BytesIO(b"".join(line for line in content if is_kept(line)))
