"""What a store holds, and whether it is sound."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sessionsearch.archive import Archive, Version
from sessionsearch.ingest.pipeline import update_index
from sessionsearch.ingest.report import IngestReport
from sessionsearch.model import Progress
from sessionsearch.store import Store


class Status(Struct, frozen=True, kw_only=True):
    home: str
    sessions: int
    agents: dict[str, int]
    """Sessions by agent."""
    projects: int
    events: int
    compactions: int
    notes: int
    files: int
    raw_bytes: int
    archive_bytes: int
    index_bytes: int
    bad_lines: int
    model: str
    unembedded: int
    """Passages that have no vector yet."""
    sources: list[str]
    """The folders and files that queries catch up on."""


class Verification(Struct, frozen=True, kw_only=True):
    files: int
    raw_bytes: int
    mended: list[str]
    """Damaged files that were stored again from their sources, and the index if it was rebuilt."""
    damaged: list[str]


def status(store: Store, model: str) -> Status:
    archive, index = store.archive, store.index
    threads = index.threads("events > 0 AND session_id != ''")
    agents = {thread.session_id: thread.agent for thread in threads}
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return Status(
        home=str(store.home),
        sessions=len(agents),
        agents=dict(Counter(agents.values()).most_common()),
        projects=len({thread.project for thread in threads} - {""}),
        events=sum(thread.events for thread in threads),
        compactions=sum(thread.compactions for thread in threads),
        notes=archive.value("SELECT count(*) FROM notes"),
        files=archive.value("SELECT count(*) FROM files"),
        raw_bytes=sum(archive.sizes().values()),
        archive_bytes=archive.value(size),
        index_bytes=index.value(size),
        bad_lines=index.value("SELECT coalesce(sum(bad_lines), 0) FROM streams"),
        model=model,
        unembedded=index.value("SELECT count(*) FROM unembedded"),
        sources=[str(root) for root in archive.roots() if root.exists()],
    )


def verify(store: Store, progress: Progress) -> Verification:
    archive, versions = store.archive, store.archive.versions()
    damaged, mended = archive.integrity_faults(), store.index.integrity_faults()[:1]
    if mended:
        store.discard_index()
    for number, version in enumerate(versions, 1):
        if fault := archive.fault(version):
            name = f"{version.key.agent}/{version.key.location}: {fault}"
            if _mend(archive, version):
                mended.append(name)
                with store.index.writing():  # what the damage hid is still to be read
                    store.index.db.execute("UPDATE streams SET size = -1 WHERE version = ?", (version.id,))
            else:
                damaged.append(name)
        progress("Verifying", number, len(versions))
    if mended:
        update_index(store, IngestReport(), progress)
    return Verification(files=len(versions), raw_bytes=sum(v.size for v in versions), mended=mended, damaged=damaged)


def _mend(archive: Archive, version: Version) -> bool:
    for path in filter(Path.is_file, archive.paths_of(version)):
        with suppress(OSError), path.open("rb") as content:
            if archive.mend(version, content):
                return True
    return False
