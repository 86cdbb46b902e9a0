"""The steps of an ingest, in order. Each imports what it needs only when it has work, as queries run it too."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from sessionsearch.errors import BusyError, DamagedError, SessionSearchError
from sessionsearch.ingest.capture import Capture
from sessionsearch.ingest.report import IngestReport
from sessionsearch.ingest.workers import Workers
from sessionsearch.model import Progress, no_progress
from sessionsearch.store import Store


def ingest(store: Store, paths: Sequence[Path], *, rebuild: bool, progress: Progress) -> IngestReport:
    """Archive and index `paths`; without any, every agent's folders and those ingested before."""
    report = IngestReport()
    if missing := [path for path in paths if not path.exists()]:
        raise SessionSearchError(f"{missing[0]}: no such file or folder")
    index = store.index  # first, so that a newer one is refused with nothing touched
    with Workers() as workers:
        if paths or not rebuild:
            roots = [path.resolve() for path in paths] or _agent_roots()
            known = store.archive.roots()
            for root in set(roots).difference(known):
                store.archive.add_root(root)
            capture = Capture(store, report)
            capture.name_everything = bool(paths)
            workers.start(capture.find(roots if paths else [*roots, *known]))
            capture.run(progress)
        try:
            if rebuild:
                index.clear()
            _update_index(store, report, progress, None, workers)
        except DamagedError as error:
            if error.path != store.home / "index.db":
                raise
            report.warnings.append(f"{error}; it was rebuilt")
            store.discard_index()
            update_index(store, report, progress)
    return report


def catch_up(store: Store, roots: Sequence[Path], seconds: float, progress: Progress = no_progress) -> IngestReport:
    """Take in what fits in a time budget, and wait for no other writer."""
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
    store: Store, report: IngestReport, progress: Progress, deadline: float | None, workers: Workers
) -> None:
    # A pass is repeated for what another writer or a worker left unfinished, but not for bytes that came later.
    wanted = store.archive.sizes()
    while behind := _behind(store, wanted):
        from sessionsearch.ingest.indexing import Indexing

        Indexing(store, report, deadline, workers).run(behind, progress)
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
