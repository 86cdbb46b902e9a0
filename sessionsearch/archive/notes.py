"""The notes that the user wrote down."""

from sessionsearch.archive.files import Archive
from sessionsearch.model import Note


def all_notes(archive: Archive) -> list[Note]:
    """Every note, oldest first."""
    rows = archive.db.execute("SELECT id, created, project, text FROM notes ORDER BY created, id")
    return [Note(id=id, created=created, project=project, text=text) for id, created, project, text in rows]


def add_note(archive: Archive, note: Note) -> None:
    with archive.writing():
        if not archive.is_forgotten(note.id):
            archive.db.execute(
                "INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)", (note.id, note.created, note.project, note.text)
            )


def remove_note(archive: Archive, note_id: str) -> None:
    with archive.writing():
        archive.db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
        archive.db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (note_id,))  # so no merge brings it back
