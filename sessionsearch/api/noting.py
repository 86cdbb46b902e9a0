"""Decisions that the user writes down."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from sessionsearch.api.base import AnyPath, Base
from sessionsearch.archive import notes
from sessionsearch.errors import SessionSearchError
from sessionsearch.index import Index
from sessionsearch.model import Note, timestamp
from sessionsearch.search import sessions

LONGEST_NOTE = 2000


class Noting(Base):
    def add_note(self, text: str, *, project: AnyPath | None = ".") -> Note:
        """Write down one point for a project, given by its name or a folder in it; with None, for all projects."""
        from secrets import token_hex

        text = " ".join(text.encode(errors="replace").decode().split())
        if not 0 < len(text) <= LONGEST_NOTE:
            raise SessionSearchError(f"a note needs from 1 to {LONGEST_NOTE:,} characters, and this has {len(text):,}")
        owner = None if project is None else self._read(lambda index: _one_project(index, project))
        known = notes.all_notes(self._store.archive)
        if same := [note for note in known if (note.project, note.text) == (owner, text)]:
            return masked(same[0])
        # Ids break ties in time, and a new note must sort last.
        created = timestamp(datetime.now(UTC))
        while known and created == known[-1].created:
            created = timestamp(datetime.now(UTC))
        note = Note(id=f"n{token_hex(4)}", created=created, project=owner, text=text)
        notes.add_note(self._store.archive, note)
        self._current_until = 0.0
        return masked(note)

    def notes(self, project: AnyPath | None = ".") -> list[Note]:
        """The notes that apply to a project, global ones included, oldest first; with None, every note."""

        def work(index: Index) -> list[Note]:
            return self._notes_of(index, None if project is None else sessions.projects_named(index, Path(project)))

        return self._read(work)

    def remove_note(self, note_id: str) -> Note:
        """Remove the note with this id or unique prefix, and return it."""
        known = {note.id: note for note in notes.all_notes(self._store.archive)}
        note = known[sessions.complete(note_id, known, "note")]
        notes.remove_note(self._store.archive, note.id)
        self._current_until = 0.0
        return masked(note)

    def _notes_of(self, index: Index, projects: list[str] | None) -> list[Note]:
        known = notes.all_notes(self._store.archive)
        if projects is not None:
            # A project's name follows its clones, so the one in a note is looked up again.
            owners = {note.project for note in known if note.project}
            fitting = {o for o in owners if o in projects or sessions.place_of(index, Path(o))[0] in projects}
            known = [note for note in known if note.project is None or note.project in fitting]
        return [masked(note) for note in known]


def _one_project(index: Index, name: AnyPath) -> str:
    first, *others = sessions.projects_named(index, Path(name))
    if others:
        raise SessionSearchError(f"{name} names several projects; give its folder: {', '.join([first, *others])}")
    if not (Path(first).is_dir() or index.threads("project = ?", first, limit=1)):
        raise SessionSearchError(f"{name} is neither a known project nor a folder")
    return first


def masked(note: Note) -> Note:
    """The archive keeps a note as it was written. This is the only form in which it leaves."""
    from sessionsearch.masking import clean

    return replace(note, text=clean(note.text))
