"""A project's notes, as the block that a session starts with."""

from collections.abc import Sequence
from itertools import accumulate

from sessionsearch import marker
from sessionsearch.markdown import note_line
from sessionsearch.model import Note

HEADING = "The user's notes on this project, oldest first. Where two conflict, the later one holds.\n"
NOTICE = "({} older notes are left out for length: `sessionsearch note list`)\n"


def notes_block(notes: Sequence[Note], max_bytes: int) -> str:
    """The same notes always give the same bytes. If they do not all fit, the newest are kept."""
    if not notes:
        return ""
    lines = [note_line(note) for note in notes]
    room = max_bytes - len(marker.wrap("notes", HEADING + NOTICE.format(len(lines))))
    left_out = sum(total > room for total in accumulate(len(line.encode()) for line in reversed(lines)))
    notice = NOTICE.format(left_out) if left_out else ""
    return marker.wrap("notes", HEADING + notice + "".join(lines[left_out:]).rstrip()) + "\n"
