"""Find the archives among what `ingest` was given: an `archive.db`, another store or a raw export, here or in S3."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path

from sessionsearch.archive.foreign import ForeignArchive, is_archive
from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest.buckets import Bucket, is_bucket

RAW_FOLDER = "raw"
NOTHING_RAW = "holds no archive: only an export made with --raw can be ingested"


def sort_out(given: Iterable[str | PathLike[str]], own: Path) -> tuple[list[str | Path], list[Path]]:
    """The archives, and the files and folders to read for transcripts. `own` is this store's archive."""
    archives: list[str | Path] = []
    others: list[Path] = []
    for source in given:
        if is_bucket(source):
            archives.append(str(source))
            continue
        if not (path := Path(source).expanduser()).exists():
            raise SessionSearchError(f"{source}: no such file or folder")
        exported = sorted(path.glob(f"{RAW_FOLDER}/*.db"))
        candidates = [file for file in (path, path / own.name, *exported) if file.is_file()]
        if own.resolve() in map(Path.resolve, candidates):
            raise SessionSearchError(f"{source} is this store itself")
        archives += (found := list(filter(is_archive, candidates)))
        if not found and any(path.glob("events/agent=*")):
            raise SessionSearchError(f"{source} {NOTHING_RAW}")
        if not found or (found == [path / own.name] and _holds_more_than_a_store(path)):
            others.append(path)
    return archives, others


def _holds_more_than_a_store(folder: Path) -> bool:
    return not (folder / "index.db").exists() and any(".db" not in path.name for path in folder.iterdir())


def opened(source: str | Path) -> Iterator[ForeignArchive]:
    """A local archive, or each one at an S3 address in turn."""
    if not is_bucket(source):
        with closing(ForeignArchive(Path(source), str(source))) as archive:
            yield archive
        return
    bucket = Bucket(str(source))
    names = [""] if bucket.is_file() else [name for name in bucket.names(RAW_FOLDER) if name.endswith(".db")]
    if not names:
        raise SessionSearchError(f"{source} {NOTHING_RAW}")
    for name in names:
        with tempfile.TemporaryDirectory(prefix="sessionsearch-") as scratch:
            bucket.get(name, copy := Path(scratch, "archive.db"))
            with closing(ForeignArchive(copy, f"{bucket.root}/{name}")) as archive:
                yield archive
