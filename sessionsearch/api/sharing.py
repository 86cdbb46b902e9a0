"""Taking history out of the store: exporting it, and forgetting it."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Unpack, get_args

from sessionsearch.api.base import AnyPath, Base
from sessionsearch.api.noting import masked
from sessionsearch.archive.notes import all_notes
from sessionsearch.errors import SessionSearchError
from sessionsearch.index import Index
from sessionsearch.ingest import pipeline
from sessionsearch.search.scope import Filters

if TYPE_CHECKING:
    from sessionsearch.export import ExportReport, Format
    from sessionsearch.forgetting import ForgetPlan


class Sharing(Base):
    def export(
        self, to: AnyPath, *, format: "Format" = "parquet", raw: bool = False, **filters: Unpack[Filters]
    ) -> "ExportReport":
        """Write what is within the filters, masked, to a folder or to `s3://BUCKET/FOLDER`.

        `raw` adds the sessions' original bytes and the notes, unmasked. Without filters that is a complete backup.
        """
        from sessionsearch.export import Format, exporting
        from sessionsearch.export.destination import Destination
        from sessionsearch.export.selection import Selection

        if format not in get_args(Format):
            raise SessionSearchError(f"{format!r} is not a format: choose from {', '.join(get_args(Format))}")
        destination = Destination(to, self.home)

        def work(index: Index) -> "ExportReport":
            selection = Selection(index, filters, self._progress)
            return exporting.export(self._store, selection, filters, destination, format, raw, self._warn)

        return self._read(work, self._catch_up_fully)

    def stream_events(self, stream: BinaryIO, **filters: Unpack[Filters]) -> "ExportReport":
        """Write the events within the filters to a stream, masked, as JSON Lines."""
        from sessionsearch.export.selection import Selection
        from sessionsearch.export.text import stream_jsonl

        def work(index: Index) -> "ExportReport":
            selection = Selection(index, filters, self._progress)
            stream_jsonl(selection, {"events": stream})
            return selection.report

        return self._read(work, self._catch_up_fully)

    def plan_forget(
        self, *sessions: str, project: str | Path | None = None, before: str | date | None = None
    ) -> "ForgetPlan":
        """What forgetting would remove: these sessions, or else those of `project` that ended `before` a time."""
        from sessionsearch.forgetting import erasing, planning

        def prepare() -> None:
            erasing.sweep(self._store, self._progress)
            self._catch_up_fully()

        def work(_: Index) -> "ForgetPlan":
            notes = [] if sessions else list(map(masked, all_notes(self._store.archive)))
            return planning.plan(self._store, notes, sessions, project, before)

        return self._read(work, prepare)

    def forget(self, plan: "ForgetPlan", *, copies: bool = False) -> None:
        """Carry out a plan from `plan_forget`, with or without its `copies`. It cannot be undone.

        The agents' own files are left as they are, and are not ingested again.
        """
        from sessionsearch.forgetting import erasing

        sessions = [*plan.sessions, *(copy.session for copy in plan.copies if copies)]
        if sessions or plan.notes:
            erasing.erase(self._store, [session.session_id for session in sessions], plan.notes)
        erasing.sweep(self._store, self._progress)

    def _catch_up_fully(self) -> None:
        """However long it takes: a backup or a deletion must miss nothing."""
        pipeline.catch_up_fully(self._store, self._store.archive.roots() if self._catches_up else (), self._progress)
