"""Where an export goes. Each file is made in a scratch folder, and appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest.buckets import Bucket, is_bucket
from sessionsearch.writing import write_atomically


class Folder:
    """A local folder, with the methods of `Bucket`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self, folder: str) -> list[str]:
        return [path.relative_to(self.path).as_posix() for path in (self.path / folder).rglob("*") if path.is_file()]

    def put(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            write_atomically(self.path / name, iter(partial(file.read, 1 << 20), b""))

    def remove(self, name: str) -> None:
        (self.path / name).unlink()


class Destination:
    def __init__(self, to: str | PathLike[str], store_home: Path) -> None:
        self.place = Bucket(str(to)) if is_bucket(to) else Folder(_checked(to, store_home))
        self.written: set[str] = set()

    @contextmanager
    def file(self, name: str) -> Iterator[Path]:
        """A path to write to. The file takes its place under `name` if the block ends well."""
        with tempfile.TemporaryDirectory(prefix="sessionsearch-") as scratch:
            yield (path := Path(scratch, "file"))
            self.place.put(name, path)
        self.written.add(name)


def _checked(to: str | PathLike[str], store_home: Path) -> Path:
    if "://" in str(to):
        raise SessionSearchError(f"{to}: an export goes to a folder or to s3://BUCKET/FOLDER")
    path = Path(to).expanduser()
    if path.resolve().is_relative_to(store_home.resolve()):
        raise SessionSearchError(f"{path} is inside the store, where a copy would outlast `forget`")
    if path.exists() and not path.is_dir():
        raise SessionSearchError(f"{path} is not a folder")
    return path
