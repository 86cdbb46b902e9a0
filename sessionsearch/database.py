"""Private SQLite files with a version and one writer at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import zstandard

from sessionsearch.errors import BusyError, DamagedError, SessionSearchError, UnwritableError

if TYPE_CHECKING:
    import sqlite3 as sqlite3
else:
    try:
        import pysqlite3 as sqlite3
    except ImportError:
        import sqlite3

sqlite3.register_adapter(bytes, bytes)  # changes nothing, but the driver's search for an adapter costs more than a row

OLDEST_SQLITE = (3, 43)
WAIT_SECONDS = 120.0
PAGE_BYTES = 16384
# pysqlite3 gives no error codes, only SQLite's messages.
SIGNS_OF_DAMAGE = ("malformed", "not a database", "corrupt", "decode to UTF-8")
SIGNS_OF_NO_WRITING = ("readonly", "unable to open", "disk is full", "disk I/O error")


class Database:
    """A connection to one of the store's files. Subclasses give the schema."""

    application_id: int
    version: int
    schema: str
    synchronous = "FULL"
    cache_kilobytes = 2000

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
        try:
            self._connect(immutable=False)
        except UnwritableError:
            # Even a reader needs files beside the database. With no log there, the database alone is complete.
            log = path.with_name(f"{path.name}-wal")
            if not path.stat().st_size or (log.exists() and log.stat().st_size):
                raise
            self._connect(immutable=True)

    def _connect(self, *, immutable: bool) -> None:
        name = self.path.absolute().as_uri() + "?immutable=1" if immutable else self.path
        with self.explained(), ExitStack() as on_failure:
            self.db = sqlite3.connect(
                name, uri=immutable, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(self.db.close)
            self._check_version()
            on_failure.pop_all()

    def _check_version(self) -> None:
        [(owner, version, tables)] = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        )
        if owner != self.application_id and (owner or tables):
            raise SessionSearchError(f"{self.path} is not a sessionsearch database of this kind")
        if version > self.version:
            raise SessionSearchError(f"{self.path} was written by a newer sessionsearch: upgrade to open it")
        self.db.executescript(
            f"PRAGMA synchronous = {self.synchronous}; PRAGMA foreign_keys = ON;"
            f" PRAGMA journal_size_limit = 4000000; PRAGMA cache_size = -{self.cache_kilobytes}"
        )
        if version == 0:
            self._create()
        elif version < self.version:
            self.upgrade(version)
        with suppress(sqlite3.OperationalError):  # another process is switching it at this moment
            self.db.execute("PRAGMA journal_mode = WAL")

    def _create(self) -> None:
        self.db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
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

    def rows(self, sql: str, *arguments: object) -> list[Any]:
        try:
            return self.db.execute(sql, arguments).fetchall()
        except (sqlite3.DatabaseError, UnicodeEncodeError) as error:
            raise self._explanation(error) from error

    def value(self, sql: str, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        try:
            row = self.db.execute(sql, arguments).fetchone()
        except (sqlite3.DatabaseError, UnicodeEncodeError) as error:
            raise self._explanation(error) from error
        return row[0] if row else None

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *arguments)]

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
                    self.db.execute("RELEASE nested")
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
        except (sqlite3.DatabaseError, UnicodeEncodeError) as error:
            raise self._explanation(error) from error

    def _explanation(self, error: sqlite3.DatabaseError | UnicodeEncodeError) -> SessionSearchError:
        if isinstance(error, UnicodeEncodeError):  # Python keeps such bytes of an argument as lone surrogates
            return SessionSearchError(f"{error.object[max(error.start - 60, 0) : error.end]!a} is not valid UTF-8")
        reason = str(error)
        if any(sign in reason for sign in SIGNS_OF_DAMAGE):
            return DamagedError(f"{self.path} is damaged: {reason.splitlines()[0][:100]!a}", self.path)
        if "locked" in reason:
            return BusyError(f"{self.path} is being written by another process")
        if any(sign in reason for sign in SIGNS_OF_NO_WRITING):
            return UnwritableError(f"{self.path} cannot be written, so check its disk and permissions: {reason}")
        if not isinstance(error, sqlite3.ProgrammingError) and (faults := self.integrity_faults()):
            return DamagedError(faults[0], self.path)  # extensions report damage in their own words
        return SessionSearchError(f"{self.path}: {reason}")

    def integrity_faults(self) -> list[str]:
        """What SQLite finds wrong with the file, all of which it reads."""
        try:
            found = [fault for (fault,) in self.db.execute("PRAGMA integrity_check(10)") if fault != "ok"]
        except sqlite3.DatabaseError as error:
            found = [str(error)]
        return [f"{self.path} is damaged: {' '.join(fault.split())}" for fault in found]


def json_list(values: Iterable[object]) -> str:
    """Many values as one argument, for `json_each(?)`."""
    return msgspec.json.encode(list(values)).decode()
