"""Sessions that changed other than by growing. The index drops them, and reads again what the archive still has.

The list is kept in the archive and written with the change, so a process that dies leaves nothing half done.
"""

from collections.abc import Iterable

from sessionsearch.archive import Archive
from sessionsearch.errors import DamagedError
from sessionsearch.store import Store


def mark_stale(archive: Archive, session_ids: Iterable[str]) -> None:
    archive.db.executemany("INSERT OR IGNORE INTO stale VALUES (?)", [(id,) for id in session_ids if id])


def drop_stale(store: Store) -> None:
    archive = store.archive
    if not archive.value("SELECT 1 FROM stale"):
        return
    with archive.writing():
        try:
            _remove_from_index(store)
        except DamagedError:
            store.discard_index()
        archive.db.execute("DELETE FROM stale")


def _remove_from_index(store: Store) -> None:
    from sessionsearch.archive.places import all_places
    from sessionsearch.index import projects, removal

    archive, index = store.archive, store.index
    if not removal.can_remove(index):
        index.clear()
        return
    # Shared files are read again too, for the titles that they give.
    current = archive.versions("session_id != '' AND session_id NOT IN stale")
    with index.writing():
        removal.remove_sessions(index, archive.column("SELECT * FROM stale"), (version.id for version in current))
        projects.settle(index, all_places(archive), store.machine)
