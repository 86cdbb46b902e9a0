"""Keep the index's copy of the notes the same as the archive's."""

from sessionsearch.archive.notes import all_notes
from sessionsearch.index import ids
from sessionsearch.model import Event
from sessionsearch.store import Store


def index_notes(store: Store) -> None:
    """Each project's notes are a thread that has no session id."""
    index, notes = store.index, all_notes(store.archive)
    listing = " ".join(note.id for note in notes)
    if (index.remembered("notes") or "") == listing:
        return
    from sessionsearch.index.entries import prepare
    from sessionsearch.index.removal import remove_event
    from sessionsearch.index.writer import Owner, Writer
    from sessionsearch.masking import clean

    with index.writing():
        wanted = {note.id for note in notes}
        for thread in index.threads("session_id = ''"):
            for row, key in index.db.execute(
                "SELECT id, key FROM events WHERE id BETWEEN ? AND ?", ids.rows_of(thread.id)
            ).fetchall():
                if key not in wanted:
                    remove_event(index, row)
        writer = Writer(index)
        for note in notes:
            project = note.project or ""
            event = Event(kind="note", key=note.id, text=clean(note.text), timestamp=note.created, subagent=project)
            writer.add(Owner("note", "", project, store.machine), prepare("", [event]))
        writer.write_words()
        index.db.execute("UPDATE threads SET project = subagent, cwd = subagent WHERE session_id = '' AND cwd = ''")
        index.remember("notes", listing)
