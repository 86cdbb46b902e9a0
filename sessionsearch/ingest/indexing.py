"""Bring the index up to the archive, a batch in each transaction."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from sessionsearch.archive import Version
from sessionsearch.archive.labels import label
from sessionsearch.archive.places import all_places
from sessionsearch.database import json_list
from sessionsearch.index import Index, projects
from sessionsearch.index.writer import Owner, Writer
from sessionsearch.ingest.preparing import PIECE_BYTES, Job, Prepared, prepare_pieces
from sessionsearch.ingest.reading import Bookmark
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.workers import Workers
from sessionsearch.model import Progress
from sessionsearch.store import Store

LARGEST_BATCH = 32 << 20
SMALLEST_BATCH = 2 << 20


class Indexing:
    def __init__(self, store: Store, report: IngestReport, deadline: float | None, workers: Workers) -> None:
        self.store, self.index, self.report, self.deadline, self.workers = store, store.index, report, deadline, workers

    def run(self, version_ids: Sequence[int], progress: Progress, after_batch: Callable[[], None]) -> None:
        """`progress` and `after_batch` are called after each batch, outside its transaction."""
        versions = self.store.archive.versions(
            "versions.id IN (SELECT value FROM json_each(?))", json_list(version_ids)
        )
        versions.sort(key=lambda version: version.key[:4])  # the same order in every store, and so the same ranking
        with self.index.explained():
            jobs = [_job(self.index, version) for version in versions]
            total, done = sum(job.size for job in jobs), 0
            for batch, size in self._batches(self._pieces(jobs, total), total):
                self._write(batch)
                progress("Indexing", min(done := done + size, total), total)
                after_batch()
                if self.deadline is not None and time.monotonic() > self.deadline:
                    break

    def _pieces(self, jobs: list[Job], total: int) -> Iterator[Prepared]:
        if self.deadline is None:
            self.workers.start(total)
        if self.workers.processes:
            return self.workers.prepare(self.store.archive.path, jobs)
        piece_bytes = PIECE_BYTES if self.deadline is None else SMALLEST_BATCH // 2
        return (prepared for job in jobs for prepared in prepare_pieces(self.store.archive, job, piece_bytes))

    def _batches(self, pieces: Iterable[Prepared], total: int) -> Iterator[tuple[list[Prepared], int]]:
        """Large batches are cheaper to write, but nothing is written before the first, or parsed during the last."""
        batch, size, done = [], 0, 0
        largest = LARGEST_BATCH if self.deadline is None else SMALLEST_BATCH
        for prepared in pieces:
            batch.append(prepared)
            nearest_end = min(done, abs(total - done))  # compressed files hold more than their size says
            if (size := size + prepared.size) >= min(max(nearest_end // 3, SMALLEST_BATCH), largest):
                yield batch, size
                batch, size, done = [], 0, done + size
        if batch:
            yield batch, size

    def _write(self, batch: list[Prepared]) -> None:
        index, writer = self.index, Writer(self.index)
        with index.writing():
            index.remember("archive", self.store.archive.remembered("id"))
            archived = self.store.archive.sizes()
            for prepared in batch:
                # Another process may have indexed or forgotten these bytes since they were read.
                version = prepared.piece.version
                if _job(index, version).start == prepared.piece.start and version.id in archived:
                    self._write_piece(writer, prepared)
            if index.value("SELECT 1 FROM threads WHERE project = '' AND cwd != ''"):
                projects.settle(index, all_places(self.store.archive), self.store.machine)
            writer.write_words()

    def _write_piece(self, writer: Writer, prepared: Prepared) -> None:
        piece, version = prepared.piece, prepared.piece.version
        owner = Owner(*version.key[:3], version.machine, label(version.key.cwd))
        self.report.events += writer.add(owner, prepared.entries, piece.infos)
        self.report.bad_lines += piece.end.bad_lines - piece.start.bad_lines
        self.report.warnings += [f"{version.key.location}: {warning}" for warning in piece.warnings]
        self.index.db.execute("REPLACE INTO streams VALUES (?, ?, ?, ?, ?)", (version.id, *piece.end))
        self.index.db.execute("REPLACE INTO states VALUES (?, ?)", (version.id, piece.state))


def _job(index: Index, version: Version) -> Job:
    row = index.db.execute(
        "SELECT * FROM streams JOIN states USING (version) WHERE version = ?", (version.id,)
    ).fetchone()
    return Job(version, Bookmark(*row[1:-1]), row[-1]) if row else Job(version, Bookmark(), None)
