"""Take in another archive. Merging adds and never deletes, and ends the same in any order, any number of times."""

import os
from typing import BinaryIO

from sessionsearch.archive import FileKey, Version
from sessionsearch.archive.foreign import ForeignArchive, seekable
from sessionsearch.archive.notes import add_note
from sessionsearch.archive.places import add_place
from sessionsearch.errors import DamagedError
from sessionsearch.ingest.admission import UNDECIDED, without_forgotten
from sessionsearch.ingest.capture import TRANSACTION_BYTES
from sessionsearch.ingest.exclusion import Exclusions
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.staleness import mark_stale
from sessionsearch.model import Progress
from sessionsearch.store import Store

SAME_FILE = "(agent, session_id, subagent, name) = (?, ?, ?, ?)"


class Merge:
    def __init__(self, store: Store, foreign: ForeignArchive, report: IngestReport) -> None:
        self.store, self.archive, self.foreign, self.report = store, store.archive, foreign, report
        self.exclusions = Exclusions(store.settings.exclude)
        self.places = foreign.places()

    def run(self, progress: Progress) -> None:
        with self.archive.writing():
            self._adopt_forgotten()
            self._add_notes()
        files = self._admitted(self.foreign.files())
        # A stack, with shared files at the bottom: which of their lines are taken depends on the sessions.
        files.sort(key=lambda history: history[0].key[1:4])
        total, done = sum(version.size for history in files for version in history), 0
        while files:
            with self.archive.writing():
                limit = done + TRANSACTION_BYTES
                while files and done < limit:
                    self._add_file(history := files.pop())
                    done += sum(version.size for version in history)
                    progress("Merging", done, total)
        self.report.unreadable += self.foreign.passed_over
        if (model := self.foreign.remembered("model")) not in (None, "default", self.archive.remembered("model")):
            self._tell(f"it was searched with the model {model!r:.200}; `ingest --model` switches this store to it")

    def _tell(self, message: str) -> None:
        self.report.warnings.append(f"{self.foreign.path}: {message}")

    def _adopt_forgotten(self) -> None:
        """What was forgotten there stays out of this store too, but only its owner deletes what is here already."""
        new = self.foreign.forgotten().difference(self.archive.column("SELECT id FROM forgotten"))
        sessions = new.intersection(self.archive.column("SELECT session_id FROM files"))
        notes = new.intersection(self.archive.column("SELECT id FROM notes"))
        new.difference_update(sessions, notes, self.archive.column("SELECT subagent FROM files"))
        self.archive.db.executemany("INSERT INTO forgotten VALUES (?)", [(id,) for id in new])
        if new:
            self._tell(f"{len(new):,} session(s) or note(s) that were forgotten there will stay out of this store too")
        for command, held in (("forget", sessions), ("note remove", notes)):
            if held:
                self._tell(
                    f"forgotten there, but kept here until you run: sessionsearch {command} {' '.join(sorted(held))}"
                )

    def _add_notes(self) -> None:
        before = self.archive.value("SELECT count(*) FROM notes")
        for note in self.foreign.notes():
            if not (note.project and self.exclusions.cover(note.project)):
                add_note(self.archive, note)
        if added := self.archive.value("SELECT count(*) FROM notes") - before:
            self._tell(f"added {added:,} note(s), which agents will be told like your own")

    def _admitted(self, files: list[list[Version]]) -> list[list[Version]]:
        if not self.store.settings.exclude:
            return files
        excluded = {
            version.key[1:3]
            for history in files
            for version in history
            if (cwd := version.key.cwd) and self.exclusions.cover(cwd, self.places.get((version.machine, cwd)))
        }
        located = {"", *(history[0].key.session_id for history in files if history[0].key.cwd)}
        self.report.unreadable += [
            f"{id}: {UNDECIDED}" for id in sorted({history[0].key.session_id for history in files} - located)
        ]

        def is_cleared(key: FileKey) -> bool:
            return key.session_id in located and excluded.isdisjoint({(key.session_id, ""), key[1:3]})

        return [history for history in files if is_cleared(history[0].key)]

    def _add_file(self, history: list[Version]) -> None:
        self.report.files += 1
        if self.archive.is_forgotten(history[0].key.session_id):
            return
        key, before = history[0].key, self.archive.versions(SAME_FILE, *history[0].key[:4])
        key = key._replace(location=self._location(history, before))
        longest, bytes_before = None, self.report.new_bytes
        # Longest first, so that a version that was cut short stays beside the one it was cut from.
        for version in sorted(history, key=lambda version: -version.size):
            try:
                added = self._add_version(version._replace(key=key), longest)
            except DamagedError as error:
                self.report.unreadable.append(f"{key.location}: {error}")
                continue
            longest = longest or added
            if place := self.places.get((version.machine, key.cwd)):
                add_place(self.archive, version.machine, key.cwd, place)
        self.archive.db.execute(f"UPDATE files SET location = ? WHERE {SAME_FILE}", (key.location, *key[:4]))
        self.report.changed += self.report.new_bytes > bytes_before
        # The index would otherwise show the sides of a diverged session in the order that they arrived.
        if before and _order(before) != _order(self.archive.versions(SAME_FILE, *key[:4])):
            mark_stale(self.archive, [key.session_id])

    def _location(self, theirs: list[Version], ours: list[Version]) -> str:
        """Where this machine keeps the file, else where its newest version was kept."""
        if ours and "/" in ours[0].key.location and self.archive.paths_of(ours[0]):
            return ours[0].key.location
        return max(("/" in v.key.location, v.modified, v.key.location) for v in (*ours, *theirs))[2]

    def _add_version(self, version: Version, longer: int | None) -> int | None:
        if same := self.archive.versions(f"{SAME_FILE} AND sha256 = ?", *version.key[:4], version.sha256):
            self._reconcile(same[0], version)
            return same[0].id
        with seekable(self.foreign, version) as content:
            kept = content if version.key.session_id else without_forgotten(self.store, content)
            return self._add_content(version, kept, longer)

    def _add_content(self, version: Version, content: BinaryIO, longer: int | None) -> int | None:
        if not (size := content.seek(0, os.SEEK_END)):
            return None
        added = self.archive.add(
            version.key, content, size=size, modified=version.modified, machine=version.machine, last=longer
        )
        if added.new_bytes:
            self._stamp(added.version, version.modified, version.machine)
        self.report.new_bytes += added.new_bytes
        self.report.rewritten += added.rewritten and not longer and bool(version.key.session_id)
        return added.version

    def _reconcile(self, ours: Version, theirs: Version) -> None:
        """Of two machines with the same bytes, record this one, else the first by name."""
        machine = min(ours.machine, theirs.machine, key=lambda name: (name != self.store.machine, name))
        self._stamp(ours.id, max(ours.modified, theirs.modified), machine)

    def _stamp(self, version: int, modified: int, machine: str) -> None:
        self.archive.db.execute(
            "UPDATE versions SET modified = ?, machine = ? WHERE id = ?", (modified, machine, version)
        )


def _order(versions: list[Version]) -> list[tuple[int, str, str]]:
    """What decides how a file is indexed, other than bytes added to its last version."""
    return [(v.id, v.machine, "" if v is versions[-1] else v.sha256) for v in versions]
