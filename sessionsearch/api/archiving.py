"""Putting transcripts into the store, and getting them back."""

from pathlib import Path
from typing import TYPE_CHECKING

from sessionsearch.api.base import AnyPath, Base
from sessionsearch.database import json_list
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.ingest import pipeline
from sessionsearch.ingest.report import IngestReport
from sessionsearch.search.sessions import complete

if TYPE_CHECKING:
    from sessionsearch.archive import Version
    from sessionsearch.health import Status, Verification


class Archiving(Base):
    def ingest(self, *paths: AnyPath, rebuild: bool = False, model: str | None = None) -> IngestReport:
        """Archive and index files and folders; given none, every agent's own and those ingested before.

        `rebuild` makes the index afresh from the archive alone. `model` switches the store to a
        sentence-transformers model or folder, or back to "default".
        """
        report = pipeline.ingest(
            self._store, [Path(p).expanduser() for p in paths], rebuild=rebuild, progress=self._progress
        )
        try:
            report.vectors = self._semantics.update(model, self._progress)
        except ModelUnavailableError as error:
            report.warnings.append(f"{error}; the archive and keyword search work without it")
        return report

    def status(self) -> "Status":
        """What the store holds."""
        from sessionsearch import health

        return self._read(lambda _: health.status(self._store, self._semantics.name))

    def verify(self) -> "Verification":
        """Read back every archived file, and mend damaged ones whose source still exists."""
        from sessionsearch import health

        return health.verify(self._store, self._progress)

    def restore(self, *sessions: str, to: AnyPath) -> list[Path]:
        """Write the original files of these sessions, or of all if none is given, byte for byte and unmasked.

        They go to `to`/AGENT/ in the agent's own layout. A file that differs is never overwritten.
        """
        from sessionsearch.archive.restore import restore_to

        with self._store.archive.reading():
            return restore_to(self._store.archive, self._versions(sessions), Path(to).expanduser())

    def _versions(self, sessions: tuple[str, ...]) -> "list[Version]":
        archive = self._store.archive
        if not sessions:
            return archive.versions()
        known = archive.column("SELECT DISTINCT session_id FROM files")
        wanted = json_list(complete(prefix, known) for prefix in sessions)
        return archive.versions("session_id IN (SELECT value FROM json_each(?))", wanted)
