"""The threads and events that an export's filters leave."""

from collections.abc import Iterator

from sessionsearch.export import ExportReport
from sessionsearch.index import Index, Thread, ids
from sessionsearch.model import Event, Progress
from sessionsearch.search.scope import Filters, Scope


class Selection:
    def __init__(self, index: Index, filters: Filters, progress: Progress) -> None:
        self.index, self.scope, self.progress = index, Scope(index, filters), progress
        found = index.threads_by_id(self.scope.thread_ids()).values()
        self.threads = sorted((t for t in found if t.session_id), key=lambda t: (t.session_id, t.subagent))
        self.session_ids = {thread.session_id for thread in self.threads}
        self.report = ExportReport(sessions=len(self.session_ids))
        self._threads_read = 0

    def events(self, thread: Thread) -> Iterator[tuple[int, Event]]:
        """Each with its position among all of the thread's events."""
        rows = ids.rows_of(thread.id)
        is_wanted = self.index.column(
            f"SELECT {self.scope.event_condition()} FROM events WHERE id BETWEEN ? AND ? ORDER BY id",
            *self.scope.arguments,
            *rows,
        )
        for position, event in enumerate(self.index.events(*rows)):
            if is_wanted[position]:
                self.report.events += 1
                yield position, event
        self._threads_read += 1
        self.progress("Exporting", self._threads_read, len(self.threads))
