"""Put the new bytes of source files into the archive. Sources are only ever read."""

import io
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from sessionsearch.archive import FileKey
from sessionsearch.ingest.discovery import stamp, walk
from sessionsearch.ingest.report import IngestReport
from sessionsearch.model import Progress
from sessionsearch.store import Store

if TYPE_CHECKING:
    from sessionsearch.readers.base import Extract

TRANSACTION_BYTES = 32 << 20
HURRIED_BYTES = 32 << 20
"""How much of one file is taken when there is a deadline."""

Stamp = tuple[int, int]
UNSETTLED: Stamp = (-1, 0)
"""Matches no source, which is therefore read again."""


class Task(NamedTuple):
    source: str
    size: int
    """Its share of the progress, and of a transaction."""
    run: Callable[[], None]


class Capture:
    """One pass over some files and folders."""

    def __init__(self, store: Store, report: IngestReport, deadline: float | None = None) -> None:
        self.store, self.archive, self.report, self.deadline = store, store.archive, report, deadline
        self.name_everything = False
        """Whether to report every file that is not a transcript, or only those that are named like one."""
        self.known: dict[str, tuple[int, int, bool]] = {}
        self.waiting: list[Task] = []
        self.unsettled: set[str] = set()

    def find(self, roots: Iterable[Path]) -> int:
        """Note the files that changed, and return by about how many bytes they grew."""
        self.known = self.archive.sources()
        self.waiting = self._changed(roots)
        return sum(task.size - self.known.get(task.source, (0,))[0] for task in self.waiting)

    def run(self, progress: Progress) -> None:
        total, done = sum(task.size for task in self.waiting), 0
        while self.waiting and self._in_time():
            with self.archive.writing():
                limit = done + TRANSACTION_BYTES
                while self.waiting and done < limit and self._in_time():
                    task = self.waiting.pop()
                    later = len(self.waiting)
                    try:
                        task.run()
                    except OSError as error:
                        self.unsettled.add(task.source)
                        self._complain(task.source, error.strerror or str(error))
                    done += task.size - sum(part.size for part in self.waiting[later:])
                    progress("Archiving", done, total)

    def _in_time(self) -> bool:
        if self.deadline is not None and time.monotonic() > self.deadline:
            self.report.complete = False
            return False
        return True

    def _complain(self, path: str, reason: str) -> None:
        self.report.unreadable.append(f"{path}: {reason}")

    def _changed(self, roots: Iterable[Path]) -> list[Task]:
        """Files that differ from when they were last read, as a stack: oldest on top, or newest if in a hurry."""
        changed = []
        for path, status in walk(roots, self.store.home, self._complain):
            if self._is_due(path, now := stamp(path, status)):
                changed.append((now[1], path, now[0]))
            if not self._in_time():
                break
        changed.sort(reverse=self.deadline is None)
        return [Task(path, size, partial(self._take, path, (size, modified))) for modified, path, size in changed]

    def _is_due(self, path: str, now: Stamp) -> bool:
        size, modified, archived = self.known.get(path, (0, 0, False))
        is_same = (size, modified) == now
        if is_same and archived:
            self.report.files += 1
            return False
        return not is_same or self.deadline is None  # settings or readers may have changed since it was passed over

    def _take(self, source: str, now: Stamp) -> None:
        from sessionsearch.ingest.recognition import extracts

        if (found := extracts(Path(source))) is None:
            self._capture(Path(source))
            return
        # Each session is a source of its own, with a path inside the real one, which is noted after them all.
        self.waiting.append(Task(source, 0, partial(self._finish, source, now)))
        for key, extract in sorted(found, key=lambda pair: pair[1].stamp[1], reverse=self.deadline is None):
            if self._is_due(str(path := Path(source, key.subagent or key.session_id)), extract.stamp):
                work = partial(self._capture_extract, path, key, extract)
                self.waiting.append(Task(source, now[0] // len(found), work))

    def _finish(self, source: str, now: Stamp) -> None:
        self.archive.note_source(Path(source), *(UNSETTLED if source in self.unsettled else now), None)

    def _capture_extract(self, path: Path, key: FileKey, extract: "Extract") -> None:
        from sessionsearch.ingest.admission import admit

        noted, version = extract.stamp, None
        if admit(self.store, key):
            data, is_whole = extract.read()
            version = self._add(path, key, io.BytesIO(data), len(data), modified=extract.stamp[1])
            if not is_whole:
                noted = UNSETTLED
                self.unsettled.add(str(path.parent))
        self.archive.note_source(path, *noted, version)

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
                if self.deadline is not None:
                    archived = self.archive.sizes().get(self.archive.source_version(path) or 0, 0)
                    size = min(size, archived + HURRIED_BYTES)
                    self.report.complete &= size == status.st_size
                kept = content if key.session_id else without_forgotten(self.store, content)
                version = self._add(path, key, kept, size if kept is content else kept.seek(0, os.SEEK_END), modified)
            self.archive.note_source(path, size, modified, version)

    def _add(self, path: Path, key: FileKey, content: BinaryIO, size: int, modified: int) -> int:
        version, new_bytes, rewritten = self.archive.add(
            key,
            content,
            size=size,
            modified=modified,
            machine=self.store.machine,
            last=self.archive.source_version(path),
        )
        self.report.files += 1
        self.report.changed += bool(new_bytes)
        self.report.rewritten += rewritten
        self.report.new_bytes += new_bytes
        return version
