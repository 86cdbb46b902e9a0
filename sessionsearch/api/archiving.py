"""Putting transcripts into the store, and getting them back."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sessionsearch.api.base import AnyPath, Base
from sessionsearch.database import json_list
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.ingest import pipeline
from sessionsearch.ingest.notes import index_notes
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.staleness import drop_stale
from sessionsearch.model import no_progress
from sessionsearch.search.sessions import complete

if TYPE_CHECKING:
    from sessionsearch.archive import Version
    from sessionsearch.health import Status, Verification


class Archiving(Base):
    def ingest(self, *paths: AnyPath, rebuild: bool = False, model: str | None = None) -> IngestReport:
        """Archive and index files and folders; given none, every agent's own and those ingested before.

        Another store's `archive.db`, or a raw export here or at `s3://BUCKET/FOLDER`, is merged into this one.
        `rebuild` makes the index afresh from the archive alone. `model` switches the store to a
        sentence-transformers model or folder, or back to "default"; if that cannot be loaded,
        `ModelUnavailableError` is raised after the transcripts are taken in.
        """
        store, report = self._store, IngestReport()
        others = self._merge(paths, report) if paths else []
        drop_stale(store)

        def embed_early() -> None:
            if not model and self._semantics.is_quick_and_here():
                with suppress(ModelUnavailableError):
                    report.vectors += self._semantics.update(None, no_progress)

        sources = others if paths or rebuild else None
        pipeline.ingest(store, sources, report, rebuild=rebuild, progress=self._progress, after_batch=embed_early)
        index_notes(store)
        if store.archive.remembered("unswept"):  # a `forget` was cut short
            from sessionsearch.forgetting.erasing import sweep

            sweep(store, self._progress)
        report.mask()
        self._embed(model, report)
        return report

    def _embed(self, model: str | None, report: IngestReport) -> None:
        try:
            report.vectors += self._semantics.update(model, self._progress)
        except ModelUnavailableError as error:
            if not model:
                report.warnings.append(f"{error}; the archive and keyword search work without it")
                return
            for problem in (
                *(f"not archived: {file}" for file in report.unreadable),
                *report.warnings,
            ):  # the caller gets no report to find them in
                self._warn(problem)
            raise ModelUnavailableError(
                f"{error}; the transcripts were ingested, and the model was not changed"
            ) from error

    def _merge(self, paths: Sequence[AnyPath], report: IngestReport) -> list[Path]:
        """Merge the archives among `paths`, and return the rest."""
        from sessionsearch.ingest import arrivals
        from sessionsearch.ingest.merging import Merge

        archives, others = arrivals.sort_out(paths, self.home / "archive.db")
        for source in archives:
            for foreign in arrivals.opened(source):
                Merge(self._store, foreign, report).run(self._progress)
        return others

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

    def restore_in_place(self, *sessions: str) -> list[Path]:
        """Put the newest version of these sessions' files, or of all, back where their agents will resume them.

        If any place holds a different file, nothing is written.
        """
        from sessionsearch.export.in_place import restore_in_place

        self._refresh()  # a transcript that has grown is not a different one
        with self._store.archive.reading():
            paths, homeless = restore_in_place(self._store.archive, self._versions(sessions))
        for name in homeless:
            self._warn(f"not restored, as it is not known where the agent keeps it: {name}")
        return paths

    def _versions(self, sessions: tuple[str, ...]) -> "list[Version]":
        archive = self._store.archive
        if not sessions:
            return archive.versions()
        known = archive.column("SELECT DISTINCT session_id FROM files")
        wanted = json_list(complete(prefix, known) for prefix in sessions)
        return archive.versions("session_id IN (SELECT value FROM json_each(?))", wanted)
