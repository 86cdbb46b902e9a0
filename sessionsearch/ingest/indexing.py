"""Bring the index up to the archive.

Python parses the next batch while SQLite, on a second thread, tokenizes and commits the last one.
"""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from sessionsearch.archive import Version
from sessionsearch.archive.places import all_places
from sessionsearch.database import json_list
from sessionsearch.index import Index, projects
from sessionsearch.index.writer import Entry, Owner, Writer, prepare
from sessionsearch.ingest.reading import Bookmark, Piece, Reading
from sessionsearch.ingest.report import IngestReport
from sessionsearch.model import Progress
from sessionsearch.store import Store

BATCH_BYTES = 12 << 20
HURRIED_BATCH_BYTES = 2 << 20

Batch = list[tuple[Piece, list[Entry]]]


class Indexing:
    def __init__(self, store: Store, report: IngestReport, deadline: float | None) -> None:
        self.store, self.index, self.report, self.deadline = store, store.index, report, deadline
        self.batch_bytes = BATCH_BYTES if deadline is None else HURRIED_BATCH_BYTES

    def run(self, version_ids: Sequence[int], progress: Progress) -> None:
        versions = self.store.archive.versions(
            "versions.id IN (SELECT value FROM json_each(?))", json_list(version_ids)
        )
        versions.sort(key=lambda version: version.key[:4])  # the same order in every store, and so the same ranking
        with self.index.explained():
            readings = [(version, *_bookmark(self.index, version)) for version in versions]
        total, done = sum(max(version.size - start.position, 0) for version, start, _ in readings), 0
        committing: Future[None] | None = None
        with ThreadPoolExecutor(1) as background:
            for batch, size in self._batches(readings):
                if committing:
                    committing.result()
                committing = background.submit(self._commit, self._write(batch))
                progress("Indexing", min(done := done + size, total), total)
                if self.deadline is not None and time.monotonic() > self.deadline:
                    break
        if committing:
            committing.result()

    def _batches(self, readings: list[tuple[Version, Bookmark, bytes | None]]) -> Iterator[tuple[Batch, int]]:
        batch: Batch = []
        size = 0
        for version, start, state in readings:
            for piece in Reading(self.store.archive, version, start, state).pieces(self.batch_bytes // 2):
                batch.append((piece, prepare(version.key.session_id, piece.events)))
                size += piece.end.position - piece.start.position
                if size >= self.batch_bytes:
                    yield batch, size
                    batch, size = [], 0
        if batch:
            yield batch, size

    def _write(self, batch: Batch) -> Writer:
        """Open a transaction and write all but the words."""
        index, writer = self.index, Writer(self.index)
        with index.explained():
            index.db.execute("BEGIN IMMEDIATE")
            try:
                index.remember("archive", self.store.archive.remembered("id"))
                archived = self.store.archive.sizes()
                for piece, entries in batch:
                    # Another process may have indexed or forgotten these bytes since they were read.
                    if _bookmark(index, piece.version)[0] == piece.start and piece.version.id in archived:
                        self._write_piece(writer, piece, entries)
                if index.value("SELECT 1 FROM threads WHERE project = '' AND cwd != ''"):
                    projects.settle(index, all_places(self.store.archive), self.store.machine)
            except BaseException:
                index.db.rollback()
                raise
        return writer

    def _write_piece(self, writer: Writer, piece: Piece, entries: list[Entry]) -> None:
        version = piece.version
        owner = Owner(*version.key[:3], version.machine, version.key.cwd)
        self.report.events += writer.add(owner, entries, piece.infos)
        self.report.bad_lines += piece.end.bad_lines - piece.start.bad_lines
        self.report.warnings += [f"{version.key.location}: {warning}" for warning in piece.warnings]
        self.index.db.execute("REPLACE INTO streams VALUES (?, ?, ?, ?, ?)", (version.id, *piece.end))
        self.index.db.execute("REPLACE INTO states VALUES (?, ?)", (version.id, piece.state))

    def _commit(self, writer: Writer) -> None:
        with self.index.explained(), self.index.db:
            writer.write_words()


def _bookmark(index: Index, version: Version) -> tuple[Bookmark, bytes | None]:
    row = index.db.execute(
        "SELECT * FROM streams JOIN states USING (version) WHERE version = ?", (version.id,)
    ).fetchone()
    return (Bookmark(*row[1:-1]), row[-1]) if row else (Bookmark(), None)
