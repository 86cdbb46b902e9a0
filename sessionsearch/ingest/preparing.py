"""Turn archived bytes into entries for the index. This needs no lock, so any process can do it."""

from collections.abc import Iterator
from typing import NamedTuple

from sessionsearch.archive import Archive, Version
from sessionsearch.index.entries import Entry, prepare
from sessionsearch.ingest.reading import Bookmark, Piece, Reading

PIECE_BYTES = 4 << 20


class Job(NamedTuple):
    """The part of a version that the index lacks."""

    version: Version
    start: Bookmark
    state: bytes | None

    @property
    def size(self) -> int:
        return max(self.version.size - self.start.position, 0)


class Prepared(NamedTuple):
    piece: Piece
    entries: list[Entry]

    @property
    def size(self) -> int:
        return self.piece.end.position - self.piece.start.position


def prepare_pieces(archive: Archive, job: Job, piece_bytes: int = PIECE_BYTES) -> Iterator[Prepared]:
    for piece, events in Reading(archive, *job).pieces(piece_bytes):
        yield Prepared(piece, prepare(job.version.key.session_id, events))
