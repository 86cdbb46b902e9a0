"""The steps of an ingest, in order. Each imports what it needs only when it has work, as queries run it too."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from sessionsearch.errors import BusyError, DamagedError
from sessionsearch.ingest.capture import Capture
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.staleness import drop_stale
from sessionsearch.ingest.workers import Workers
from sessionsearch.model import Progress, no_progress
from sessionsearch.store import Store


def ingest(
    store: Store,
    paths: Sequence[Path] | None,
    report: IngestReport,
    *,
    rebuild: bool,
    progress: Progress,
    after_batch: Callable[[], None],
) -> None:
    """Archive and index `paths`; given None, every agent's folders and those ingested before.

    `after_batch` can use each part of the index as it is written, while the workers parse on.
    """
    index = store.index  # first, so that a newer one is refused with nothing touched
    with Workers() as workers:
        if paths is None or paths:
            _archive(store, paths, report, progress, workers)
        try:
            if rebuild:
                index.clear()
            _update_index(store, report, progress, None, workers, after_batch)
        except DamagedError as error:
            if error.path != store.home / "index.db":
                raise
            report.warnings.append(f"{error}; it was rebuilt")
            store.discard_index()
            update_index(store, report, progress)


def _archive(
    store: Store, paths: Sequence[Path] | None, report: IngestReport, progress: Progress, workers: Workers
) -> None:
    roots, known = [path.resolve() for path in paths] if paths else _agent_roots(), store.archive.roots()
    for root in (new := set(roots).difference(known)):  # first, so that queries finish a run that is cut short
        store.archive.add_root(root)
    _capture(store, roots if paths else [*roots, *known], report, progress, workers, name_everything=bool(paths))
    if paths and not report.files:
        for root in new:
            store.archive.remove_root(root)
    if store.settings.exclude:
        from sessionsearch.ingest.admission import UNDECIDED, undecided

        report.unreadable += [f"{id}: {UNDECIDED}" for id in undecided(store.archive)]


def _capture(
    store: Store,
    roots: Sequence[Path],
    report: IngestReport,
    progress: Progress,
    workers: Workers,
    *,
    name_everything: bool = False,
) -> None:
    """With exclusions it takes two passes, as some files wait for the folder of their session."""
    files, unreadable = report.files, report.unreadable
    for _ in range(2 if store.settings.exclude else 1):
        report.files, report.unreadable = files, unreadable.copy()  # each pass counts these afresh
        capture = Capture(store, report)
        capture.name_everything = name_everything
        workers.start(capture.find(roots))
        capture.run(progress)


def catch_up_fully(store: Store, roots: Sequence[Path], progress: Progress) -> None:
    """Take in everything, however long it takes."""
    report = IngestReport()
    with Workers() as workers:
        _capture(store, roots, report, progress, workers)
        drop_stale(store)
        _update_index(store, report, progress, None, workers)


def catch_up(store: Store, roots: Sequence[Path], seconds: float, progress: Progress = no_progress) -> IngestReport:
    """Take in what fits in a time budget, and wait for no other writer."""
    if store.archive.value("SELECT 1 FROM stale"):  # a merge or `forget` was cut short
        with suppress(BusyError), store.archive.impatient(), store.index.impatient():
            drop_stale(store)
    report, deadline = IngestReport(), time.monotonic() + seconds
    try:
        with store.archive.impatient():
            capture = Capture(store, report, deadline)
            capture.find(roots)
            capture.run(no_progress)
    except BusyError:
        report.complete = False
    try:
        with store.index.impatient():
            is_new = store.index.remembered("archive") is None  # part of an index would give wrong answers
            update_index(store, report, progress if is_new else no_progress, None if is_new else deadline)
    except BusyError:
        report.complete = False
    return report


def update_index(store: Store, report: IngestReport, progress: Progress, deadline: float | None = None) -> None:
    with Workers() as workers:
        _update_index(store, report, progress, deadline, workers)


def _update_index(
    store: Store,
    report: IngestReport,
    progress: Progress,
    deadline: float | None,
    workers: Workers,
    after_batch: Callable[[], None] = lambda: None,
) -> None:
    # A pass is repeated for what another writer or a worker left unfinished, but not for bytes that came later.
    wanted = store.archive.sizes()
    while behind := _behind(store, wanted):
        from sessionsearch.ingest.indexing import Indexing

        Indexing(store, report, deadline, workers).run(behind, progress, after_batch)
        if deadline is not None:
            report.complete &= not _behind(store, wanted)
            break
        wanted = {version: min(size, wanted.get(version, -1)) for version, size in store.archive.sizes().items()}


def _behind(store: Store, sizes: dict[int, int]) -> list[int]:
    indexed = dict(store.index.rows("SELECT version, size FROM streams"))
    return [version for version, size in sizes.items() if indexed.get(version, -1) < size]


def _agent_roots() -> list[Path]:
    from sessionsearch.readers import READERS

    # Unlike their pathlib twins, these functions raise nothing for a loop or a closed folder.
    roots = (root for reader in READERS.values() for root in reader.roots())
    return [Path(os.path.realpath(root)) for root in roots if os.path.isdir(root.parent)]  # noqa: PTH112
