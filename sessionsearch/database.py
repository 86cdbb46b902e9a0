"""Private SQLite files with a version and one writer at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import zstandard

from sessionsearch.errors import BusyError, DamagedError, SessionSearchError

if TYPE_CHECKING:
    import sqlite3 as sqlite3
else:
    try:
        import pysqlite3 as sqlite3
    except ImportError:
        import sqlite3

OLDEST_SQLITE = (3, 43)
WAIT_SECONDS = 120.0


class Database:
    """A connection to one of the store's files. Subclasses give the schema."""

    application_id: int
    version: int
    schema: str
    page_size = 4096
    synchronous = "FULL"

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise SessionSearchError(
                f"SQLite {sqlite3.sqlite_version} is too old: use a Python with SQLite 3.43 or later, "
                "such as the one that `uv tool install --managed-python` fetches"
            )
        self.path = path
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            if all(other.suffix == ".toml" for other in path.parent.iterdir()):  # leave a shared folder as it is
                path.parent.chmod(0o700)
            path.touch(mode=0o600)
        self.db = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            with self.explained():
                self._check_version()
        except BaseException:
            self.db.close()
            raise

    def _check_version(self) -> None:
        owner, version = self.db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if owner not in (0, self.application_id):
            raise SessionSearchError(f"{self.path} is not a sessionsearch database of this kind")
        if version > self.version:
            raise SessionSearchError(f"{self.path} was written by a newer sessionsearch: upgrade to open it")
        self.db.executescript(
            f"PRAGMA synchronous = {self.synchronous}; PRAGMA foreign_keys = ON;"
            " PRAGMA journal_size_limit = 4000000; PRAGMA cache_size = -32000"
        )
        if version == 0:
            self._create()
        elif version < self.version:
            self.upgrade(version)
        with suppress(sqlite3.OperationalError):  # another process is switching it at this moment
            self.db.execute("PRAGMA journal_mode = WAL")

    def _create(self) -> None:
        self.db.execute(f"PRAGMA page_size = {self.page_size}")
        with self.writing():
            if not self.value("PRAGMA user_version"):
                self.create_tables(self.db)

    def create_tables(self, db: sqlite3.Connection) -> None:
        for statement in self.schema.split(";\n"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {self.application_id}")
        db.execute(f"PRAGMA user_version = {self.version}")

    def upgrade(self, version: int) -> None:
        """Bring a file of an earlier format up to date."""
        raise SessionSearchError(f"{self.path} has the unknown format {version}")

    def close(self) -> None:
        self.db.close()

    def value(self, sql: str, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(sql, arguments).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, arguments)]

    def remembered(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def remember(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    @contextmanager
    def impatient(self, seconds: float = 0) -> Iterator[None]:
        """Raise `BusyError` rather than wait longer than this for another writer."""
        self.db.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        try:
            yield
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {int(WAIT_SECONDS * 1000)}")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that holds the write lock from its start. A nested one can fail by itself."""
        with self.explained():
            if not self.db.in_transaction:
                self.db.execute("BEGIN IMMEDIATE")
                with self.db:
                    yield
                return
            self.db.execute("SAVEPOINT nested")
            try:
                yield
            except Exception:
                if self.db.in_transaction:  # a full disk ends the whole transaction
                    self.db.execute("ROLLBACK TO nested")
                raise
            self.db.execute("RELEASE nested")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A transaction that sees one state of the file, whatever others write meanwhile."""
        with self.explained():
            self.db.execute("BEGIN")
            with self.db:
                yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except (zstandard.ZstdError, msgspec.DecodeError) as error:
            raise DamagedError(f"{self.path} is damaged: {error}", self.path) from error
        except sqlite3.DatabaseError as error:
            reason = str(error)
            if "locked" in reason:
                raise BusyError(f"{self.path} is being written by another process") from error
            if any(sign in reason for sign in ("malformed", "not a database", "corrupt", "decode to UTF-8")):
                raise DamagedError(f"{self.path} is damaged: {reason}", self.path) from error
            raise SessionSearchError(f"{self.path}: {reason}") from error


def json_list(values: Iterable[object]) -> str:
    """Many values as one argument, for `json_each(?)`."""
    return msgspec.json.encode(list(values)).decode()
