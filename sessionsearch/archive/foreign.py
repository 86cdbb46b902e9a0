"""Another store's archive. It is only read, and nothing in it is taken on trust."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, BinaryIO, TypeVar, cast

import msgspec

from sessionsearch.archive.files import Archive, FileKey, Version
from sessionsearch.archive.labels import label
from sessionsearch.archive.places import Place
from sessionsearch.database import WAIT_SECONDS, sqlite3
from sessionsearch.errors import DamagedError, SessionSearchError
from sessionsearch.model import Note

T = TypeVar("T")

Id = Annotated[str, msgspec.Meta(pattern=r"\A(?!-)[\w.:@-]{0,200}\Z")]
Agent = Annotated[str, msgspec.Meta(pattern=r"\A[a-z][a-z0-9-]{0,40}\Z")]
Name = Annotated[str, msgspec.Meta(max_length=4096)]
Time = Annotated[str, msgspec.Meta(pattern=r"\A\d{4}-[\dTZ:.+-]{5,30}\Z")]
Size = Annotated[int, msgspec.Meta(ge=0)]
Nanoseconds = Annotated[int, msgspec.Meta(le=2**63 - 2**32)]  # later versions count on from it

TABLES = ("files", "blocks", "versions", "places", "notes", "forgotten", "meta")
ALWAYS_ALLOWED_BYTES = 64 << 20
LARGEST_EXPANSION = 1000


def is_archive(path: Path) -> bool:
    """Whether the file has the SQLite header of an archive."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                header = file.read(72)
            return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == Archive.application_id
    return False


@contextmanager
def seekable(archive: Archive, version: Version) -> Iterator[BinaryIO]:
    """A copy of a version that has been checked against its size and checksum."""
    with tempfile.SpooledTemporaryFile(32 << 20) as copy:
        try:
            with archive.explained():
                for data in archive.checked_chunks(version):
                    copy.write(data)
        except (TypeError, OverflowError) as error:  # SQLite lets any column hold any value
            raise DamagedError(f"its blocks are damaged: {error}") from error
        if copy.tell() != version.size:
            raise DamagedError("its content does not match its size")
        copy.seek(0)
        yield cast(BinaryIO, copy)


class ForeignArchive(Archive):
    """One consistent state of the file, from opening until `close`."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = Path(name)
        self.passed_over: list[str] = []
        """Each row that is not valid, with the reason."""
        # Without a log nobody has it open, and `immutable` keeps SQLite from making files beside it.
        mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
        with self.explained():
            self.db = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", WAIT_SECONDS, isolation_level=None, uri=True)
        try:
            with self.explained():
                self.db.text_factory = lambda data: data.decode(errors="replace")
                self.db.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; BEGIN")
                self._check_format()
        except BaseException:
            self.db.close()
            raise

    def _check_format(self) -> None:
        if self.value("PRAGMA user_version") > self.version:
            raise SessionSearchError(f"{self.path} was written by a newer sessionsearch: upgrade to merge it")
        # A view or a generated column would run the sender's SQL.
        plain = self.column(
            "SELECT name FROM pragma_table_list AS list WHERE type = 'table'"
            " AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(list.name) WHERE hidden)"
        )
        if missing := set(TABLES).difference(plain):
            raise SessionSearchError(f"{self.path} is not a sessionsearch archive: it has no table {min(missing)}")

    def _rows(self, table: str, columns: str, shape: type[T]) -> Iterator[T]:
        with self.explained():
            for row in self.db.execute(f"SELECT {columns} FROM {table}"):
                try:
                    yield msgspec.convert(row, shape)
                except msgspec.ValidationError:
                    self.passed_over.append(f"{self.path}: a row of {table} is not valid: {ascii(row)[:100]}")

    def files(self) -> list[list[Version]]:
        """The versions of each file."""
        rows = self._rows(
            "files", "id, agent, session_id, subagent, name, location, cwd", tuple[int, Agent, Id, Id, Name, Name, Name]
        )
        keys = {row[0]: FileKey(*row[1:]) for row in rows}
        stored = dict(self._rows("blocks GROUP BY file", "file, total(length(data))", tuple[int, float]))
        histories = defaultdict(list)
        for id, file, size, sha256, modified, machine in self._rows(
            "versions", "id, file, size, sha256, modified, machine", tuple[int, int, Size, Id, Nanoseconds, Name]
        ):
            if file not in keys:
                continue
            if size > ALWAYS_ALLOWED_BYTES + LARGEST_EXPANSION * stored.get(file, 0):
                self.passed_over.append(f"{keys[file].location}: it expands to over {LARGEST_EXPANSION} times its size")
            else:
                histories[file].append(Version(id, file, size, sha256, modified, label(machine), keys[file]))
        return list(histories.values())

    def places(self) -> dict[tuple[str, str], Place]:
        rows = self._rows("places", "machine, cwd, repository, worktree, remote", tuple[Name, Name, Name, Name, Name])
        return {(label(row[0]), row[1]): Place(*map(label, row[2:])) for row in rows}

    def notes(self) -> list[Note]:
        rows = self._rows("notes", "id, created, project, text", tuple[Id, Time, Name | None, str])
        return [Note(id=row[0], created=row[1], project=row[2] and label(row[2]), text=row[3]) for row in rows]

    def forgotten(self) -> set[str]:
        return {id for (id,) in self._rows("forgotten", "id", tuple[Id]) if id}
