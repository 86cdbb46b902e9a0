"""Put the new bytes of source files into the archive. Sources are only ever read."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from sessionsearch.ingest.discovery import walk
from sessionsearch.ingest.report import IngestReport
from sessionsearch.model import Progress
from sessionsearch.store import Store

TRANSACTION_BYTES = 32 << 20
HURRIED_BYTES = 32 << 20
"""How much of one file is taken when there is a deadline."""


class Capture:
    """One pass over some files and folders."""

    def __init__(self, store: Store, report: IngestReport, deadline: float | None = None) -> None:
        self.store, self.archive, self.report, self.deadline = store, store.archive, report, deadline
        self.name_everything = False
        """Whether to report every file that is not a transcript, or only those that are named like one."""

    def run(self, roots: Iterable[Path], progress: Progress) -> None:
        waiting = self._changed(roots)
        total, done = sum(size for _, size in waiting), 0
        while waiting and self._in_time():
            with self.archive.writing():
                limit = done + TRANSACTION_BYTES
                while waiting and done < limit and self._in_time():
                    path, size = waiting.pop()
                    try:
                        self._capture(Path(path))
                    except OSError as error:
                        self._complain(path, error.strerror or str(error))
                    done += size
                    progress("Archiving", done, total)

    def _in_time(self) -> bool:
        if self.deadline is not None and time.monotonic() > self.deadline:
            self.report.complete = False
            return False
        return True

    def _complain(self, path: str, reason: str) -> None:
        self.report.unreadable.append(f"{path}: {reason}")

    def _changed(self, roots: Iterable[Path]) -> list[tuple[str, int]]:
        """Files that differ from when they were last read, as a stack: oldest on top, or newest if in a hurry."""
        known = self.archive.sources()
        changed = []
        for path, status in walk(roots, self.store.home, self._complain):
            size, modified, archived = known.get(path, (0, 0, False))
            is_same = (size, modified) == (status.st_size, status.st_mtime_ns)
            if is_same and archived:
                self.report.files += 1
            elif not is_same or self.deadline is None:  # settings or readers may have changed since it was passed over
                changed.append((status.st_mtime_ns, path, status.st_size))
            if not self._in_time():
                break
        return [(path, size) for _, path, size in sorted(changed, reverse=self.deadline is None)]

    def _capture(self, path: Path) -> None:
        from sessionsearch.ingest.admission import admit, without_forgotten
        from sessionsearch.ingest.recognition import recognise

        with path.open("rb") as content:
            status = os.fstat(content.fileno())  # under the write lock, so no other writer can have seen more
            size, modified, version = status.st_size, status.st_mtime_ns, None
            key = recognise(path, content, size) if size else None
            if key is None:
                if self.name_everything or (size and ".jsonl" in path.name.lower()):
                    self._complain(str(path), "not a transcript of a known agent" if size else "empty")
            elif admit(self.store, key):
                last = self.archive.source_version(path)
                if self.deadline is not None:
                    size = min(size, self.archive.sizes().get(last or 0, 0) + HURRIED_BYTES)
                    self.report.complete &= size == status.st_size
                kept = content if key.session_id else without_forgotten(self.store, content)
                kept_size = size if kept is content else kept.seek(0, os.SEEK_END)
                version, new_bytes, rewritten = self.archive.add(
                    key, kept, size=kept_size, modified=modified, machine=self.store.machine, last=last
                )
                self.report.files += 1
                self.report.changed += bool(new_bytes)
                self.report.rewritten += rewritten
                self.report.new_bytes += new_bytes
            self.archive.note_source(path, size, modified, version)
