"""Delete sessions and notes, and then every trace of them.

One transaction of the archive decides it. Whatever follows can be repeated, and is until it has been done.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from sessionsearch import marker
from sessionsearch.archive import Archive, shared
from sessionsearch.archive.notes import remove_note
from sessionsearch.database import Database, json_list
from sessionsearch.errors import BusyError
from sessionsearch.forgetting.planning import descendants, with_nested_subagents
from sessionsearch.index import removal
from sessionsearch.ingest.notes import index_notes
from sessionsearch.ingest.pipeline import update_index
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.staleness import drop_stale, mark_stale
from sessionsearch.model import Note, Progress
from sessionsearch.store import Store

STATE_FOLDERS = ("handovers", "hooks")
READER_WAIT_SECONDS = 30.0


def erase(store: Store, session_ids: Iterable[str], notes: Sequence[Note]) -> None:
    """From here on they are forgotten. `sweep` must follow."""
    archive = store.archive
    with archive.writing():
        doomed = with_nested_subagents(archive, filter(None, session_ids))
        _remove_state_files(store.home, [*doomed, *(marker.defused(note.text) for note in notes)])
        archive.db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(id,) for id in doomed])
        _delete_files(archive, doomed)
        for note in notes:
            remove_note(archive, note.id)
        # The index can show a parent's text in a fork whose file only points to it.
        mark_stale(archive, doomed | descendants(store.index, doomed))
        archive.remember("unswept", (archive.remembered("unswept") or 0) + 1)


def _delete_files(archive: Archive, doomed: set[str]) -> None:
    db = archive.db
    for table in ("files", "withheld"):
        db.execute(f"DELETE FROM {table} WHERE session_id IN (SELECT value FROM json_each(?))", (json_list(doomed),))
    db.execute("DELETE FROM places WHERE cwd NOT IN (SELECT cwd FROM files UNION SELECT cwd FROM withheld)")
    left = shared.filtered_versions(archive, doomed.isdisjoint)
    changed = {version.file for version, data in left if len(data) != version.size}
    db.executemany("DELETE FROM files WHERE id = ?", [(file,) for file in changed])  # versions share their blocks
    shared.add_versions(archive, [(version, data) for version, data in left if version.file in changed])


def _remove_state_files(home: Path, texts: list[str]) -> None:
    """Armed hand-overs and hooks' state that are named after, or quote, any of these."""
    spellings = {form for text in texts for form in (text, json.dumps(text)[1:-1], json_list([text])[2:-2]) if form}
    for path in (path for folder in STATE_FOLDERS for path in (home / folder).rglob("*") if path.is_file()):
        try:
            content = f"{path.relative_to(home)}\n{path.read_text(encoding='utf-8', errors='replace')}"
        except FileNotFoundError:  # a hook has just taken it
            continue
        if any(spelling in content for spelling in spellings):
            path.unlink(missing_ok=True)


def sweep(store: Store, progress: Progress) -> None:
    """Clear what was erased out of the index, and out of the free space and logs of both databases."""
    archive = store.archive
    if not (unswept := archive.remembered("unswept")):
        return
    drop_stale(store)
    update_index(store, IngestReport(), progress)
    index_notes(store)
    removal.drop_remains(store.index)
    for done, database in enumerate((store.index, archive)):
        progress("Erasing", done, 2)
        _rewrite(database)
    progress("Erasing", 2, 2)
    with archive.writing():  # unless another process has erased more meanwhile
        archive.db.execute("DELETE FROM meta WHERE key = 'unswept' AND value = ?", (unswept,))


def _rewrite(database: Database) -> None:
    with database.explained():
        database.db.execute("VACUUM")
        with database.impatient(READER_WAIT_SECONDS):
            is_blocked = database.value("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_blocked:
        raise BusyError(
            f"what was forgotten is out of reach, but not yet wiped from {database.path}, which another process is"
            " reading; run `sessionsearch ingest` when that has ended"
        )
