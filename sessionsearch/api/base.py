"""Opening a store, and keeping it current for the methods that read it."""

import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

from sessionsearch.errors import BusyError, DamagedError
from sessionsearch.index import Index
from sessionsearch.ingest import pipeline
from sessionsearch.ingest.notes import index_notes
from sessionsearch.ingest.report import IngestReport
from sessionsearch.model import Progress, no_progress
from sessionsearch.semantics import Semantics
from sessionsearch.settings import Settings, default_home
from sessionsearch.store import Store

T = TypeVar("T")
AnyPath = str | PathLike[str]

CATCH_UP_SECONDS = 0.4
RESCAN_FACTOR = 50
LONGEST_TRUST_SECONDS = 2.0
"""Sources are scanned again once `RESCAN_FACTOR` times the last scan's duration has passed, or this long."""


class Base:
    def __init__(
        self,
        home: AnyPath | None = None,
        *,
        catch_up: bool = True,
        progress: Progress = no_progress,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        """Open the store in `home`: by default `$SESSIONSEARCH_HOME`, else the platform's data folder.

        With `catch_up`, reading first takes in what is new in the folders that were ingested before.
        `progress` hears of long steps, and `warn` of anything that made a result less than it could be.
        """
        self.home = Path(home).expanduser().absolute() if home else default_home()
        self._store = Store(self.home)
        self._progress, self._warn = progress, warn
        self._catches_up, self._current_until = catch_up, 0.0
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def settings(self) -> Settings:
        """The store's `config.toml`."""
        return self._store.settings

    def catch_up(self, paths: Sequence[AnyPath] | None = None, *, seconds: float = CATCH_UP_SECONDS) -> IngestReport:
        """Archive and index what fits in `seconds`: of `paths`, or else of what was ingested before.

        It never waits for another writer, makes no vectors and fetches nothing.
        """
        roots = self._store.archive.roots() if paths is None else [Path(path).resolve() for path in paths]
        report = pipeline.catch_up(self._store, roots, seconds, self._progress)
        with suppress(BusyError), self._store.index.impatient():
            index_notes(self._store)
        return report

    @cached_property
    def _semantics(self) -> Semantics:
        return Semantics(self._store)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    def _refresh(self) -> None:
        if (started := time.monotonic()) < self._current_until:
            return
        if not self.catch_up(None if self._catches_up else ()).complete:
            self._warn_once("the newest transcripts are not all indexed yet; `sessionsearch ingest` finishes the work")
        now = time.monotonic()
        self._current_until = now + min(RESCAN_FACTOR * (now - started), LONGEST_TRUST_SECONDS)

    def _read(self, work: Callable[[Index], T], prepare: Callable[[], None] = lambda: None) -> T:
        """Run `work` on one consistent, current state of the index, which is rebuilt if it proves damaged."""

        def attempt() -> T:
            index = self._store.index
            with index.explained():
                self._refresh()
                prepare()
                with index.reading():
                    return work(index)

        try:
            return attempt()
        except DamagedError as error:
            if error.path != self.home / "index.db":
                raise
            self._warn(f"{error}; rebuilding it")
            self._store.discard_index()
            self._current_until = 0.0
            return attempt()
