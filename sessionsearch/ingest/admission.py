"""Decide whether a recognised file may enter the archive."""

import io
from pathlib import Path
from typing import BinaryIO

from sessionsearch.archive import Archive, FileKey
from sessionsearch.archive.places import Place, add_place, find_place
from sessionsearch.archive.shared import SHARED, kept_lines
from sessionsearch.index.projects import plain_remote
from sessionsearch.ingest.exclusion import Exclusions
from sessionsearch.repository import find_repository
from sessionsearch.store import Store

UNDECIDED = "projects are excluded, and nothing shows this session's folder"


def admit(store: Store, key: FileKey) -> bool:
    """Also records the repository of a session, which may be gone by the next ingest.

    With exclusions, a file waits until its session's folder is known, so a second pass can admit more.
    """
    archive = store.archive
    if archive.is_forgotten(key.session_id):
        return False
    if key.cwd and (found := find_repository(Path(key.cwd))):
        repository, worktree, remote = found
        add_place(archive, store.machine, key.cwd, Place(repository, worktree, plain_remote(remote)))
    if not (store.settings.exclude and key.session_id):
        return True
    if not _is_cleared(store, key):
        archive.db.execute("REPLACE INTO withheld VALUES (?, ?, ?, ?)", (*key[1:4], key.cwd))
        return False
    archive.db.execute("DELETE FROM withheld WHERE (session_id, subagent, name) = (?, ?, ?)", key[1:4])
    if not archive.value("SELECT 1 FROM files WHERE session_id = ?", key.session_id):
        _offer_again(archive, key.session_id)
    return True


def _is_cleared(store: Store, key: FileKey) -> bool:
    """Whether the file is known to lie outside every excluded project."""
    archive, exclusions = store.archive, Exclusions(store.settings.exclude)
    relatives = archive.db.execute(
        "SELECT subagent, cwd FROM (SELECT session_id, subagent, cwd FROM files UNION SELECT session_id, subagent, cwd"
        " FROM withheld) WHERE session_id = ?1 AND subagent IN ('', ?2) OR subagent = ?1",
        (key.session_id, key.subagent),
    ).fetchall()
    folders = {key.cwd, *(cwd for _, cwd in relatives)} - {""}
    # A subagent can work outside its session's project, so it lets the session's own transcript go first, once.
    may_go = not key.subagent or any(subagent or cwd for subagent, cwd in relatives)
    if not (folders and may_go):
        return False
    return not any(exclusions.cover(cwd, find_place(archive, store.machine, cwd)) for cwd in folders)


def _offer_again(archive: Archive, session_id: str) -> None:
    """Have the next pass look at the files, and lines of shared files, that waited for this session."""
    archive.db.execute(
        "UPDATE sources SET size = -1 WHERE version IS NULL AND instr(path, CAST(? AS BLOB))"
        f" OR version IN (SELECT versions.id FROM versions JOIN files ON files.id = file WHERE {SHARED})",
        (session_id,),
    )


def undecided(archive: Archive) -> list[str]:
    """The sessions that are kept out because nothing shows their folder."""
    return archive.column(
        "SELECT session_id FROM withheld WHERE session_id NOT IN (SELECT session_id FROM files)"
        " GROUP BY session_id HAVING max(cwd) = ''"
    )


def without_forgotten(store: Store, content: BinaryIO) -> BinaryIO:
    """A file about many sessions, without its lines on forgotten or excluded ones. It is seekable, and at its start."""
    forgotten = set(store.archive.column("SELECT id FROM forgotten"))
    content.seek(0)
    if not (forgotten or store.settings.exclude):
        return content
    # A line can be met before the transcript that shows its project, so with exclusions it must name an archived one.
    archived = set(store.archive.column("SELECT session_id FROM files UNION SELECT subagent FROM files"))

    def keep(named: list[str]) -> bool:
        return forgotten.isdisjoint(named) and not (store.settings.exclude and archived.isdisjoint(named))

    return io.BytesIO(kept_lines(content, keep))
