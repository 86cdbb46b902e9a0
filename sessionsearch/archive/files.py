"""Files and their versions. An append extends a version; any other change starts a new one."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import msgspec

from sessionsearch.archive import blocks, schema
from sessionsearch.archive.blocks import BLOCK_BYTES, Extent
from sessionsearch.database import Database
from sessionsearch.errors import DamagedError

if TYPE_CHECKING:
    import hashlib


class FileKey(NamedTuple):
    """Which file of which session. The first four fields identify it."""

    agent: str
    session_id: str
    subagent: str
    name: str
    location: str
    cwd: str


class Version(NamedTuple):
    """One state of a file, grown by any number of appends."""

    id: int
    file: int
    size: int
    sha256: str
    modified: int
    machine: str
    key: FileKey


class Added(NamedTuple):
    version: int
    new_bytes: int
    rewritten: bool = False


class Archive(Database):
    application_id = 0x53534152  # "SSAR"
    version = schema.VERSION
    schema = schema.SCHEMA

    def versions(self, where: str = "1", *arguments: object) -> list[Version]:
        """The versions that meet an SQL condition, oldest first, in the same order in every archive."""
        rows = self.rows(
            "SELECT versions.id, file, size, sha256, modified, machine, agent, session_id, subagent, name, location,"
            f" cwd FROM versions JOIN files ON files.id = file WHERE {where} ORDER BY modified, size, sha256",
            *arguments,
        )
        return [Version._make((*row[:6], FileKey(*row[6:]))) for row in rows]

    def sizes(self) -> dict[int, int]:
        return dict(self.rows("SELECT id, size FROM versions"))

    def extents(self, version: Version) -> list[Extent]:
        stored = self.value("SELECT extents FROM versions WHERE id = ?", version.id) or "[]"
        with self.explained():
            return list(blocks.sliced(msgspec.json.decode(stored, type=list[Extent]), 0, version.size))

    def chunks(self, version: Version, start: int = 0) -> Iterator[bytes]:
        return blocks.chunks(self, blocks.sliced(self.extents(version), start, version.size))

    def open(self, version: Version, start: int = 0) -> BinaryIO:
        return blocks.as_file(self.chunks(version, start))

    def add(
        self, key: FileKey, content: BinaryIO, *, size: int, modified: int, machine: str, last: int | None = None
    ) -> Added:
        """Store whatever the first `size` bytes of `content` hold that the archive does not.

        `last` is the version that this source held before: a source that shrank is a new version,
        while another, older copy of a known file is not.
        """
        with self.writing():
            file = self.value(
                "INSERT INTO files (agent, session_id, subagent, name, location, cwd) VALUES (?, ?, ?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET location = iif(?, excluded.location, location),"
                " cwd = iif(cwd = '', excluded.cwd, cwd) RETURNING id",
                *key,
                "/" in key.location,  # a loose copy says nothing of where the agent keeps the file
            )
            known = self.versions("file = ?", file)
            base, digest = _longest_prefix(known, content, size)
            if last and known and known[-1].id != (base and base.id):  # whatever its time, this is what it holds now
                modified = max(modified, known[-1].modified + 1)
            if base and base.size == size:
                self.db.execute("UPDATE versions SET modified = max(modified, ?) WHERE id = ?", (modified, base.id))
                return Added(base.id, 0)
            if last is None or self._has_older_copy(last, size):
                for version in reversed(known):
                    if version.size > size and self._starts_with(version, content, size):
                        return Added(version.id, 0)
            start = base.size if base else 0
            extents = self.extents(base) if base else []
            new = _hashed(_read(content, start, size), digest)
            if base or not known:
                extents += [blocks.store(self, file, data) for data in new]
            else:
                from sessionsearch.archive.delta import store_rewrite

                extents = store_rewrite(self, file, self._readable_extents(known[-1]), new)
            size = sum(extent.length for extent in extents)  # the source may have shrunk meanwhile
            modified = max(modified, base.modified) if base else modified
            version_id = self.value(
                "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET size = excluded.size,"
                " sha256 = excluded.sha256, modified = excluded.modified, extents = excluded.extents RETURNING id",
                base.id if base else None,
                *(file, size, digest.hexdigest(), modified, machine, msgspec.json.encode(extents).decode()),
            )
            return Added(version_id, size - start, rewritten=bool(known) and not base)

    def _has_older_copy(self, version_id: int, size: int) -> bool:
        """Whether a version longer than `size` has a source that never held more than that."""
        sql = (
            "SELECT 1 FROM sources s JOIN versions v ON v.id = version WHERE v.id = ?1 AND s.size <= ?2 AND v.size > ?2"
        )
        return bool(self.value(sql, version_id, size))

    def _starts_with(self, version: Version, content: BinaryIO, size: int) -> bool:
        content.seek(0)
        try:
            return all(content.read(len(data)) == data for data in self.chunks(version._replace(size=size)))
        except DamagedError:
            return False

    def _readable_extents(self, version: Version) -> list[Extent]:
        """Its extents, or none if it is damaged, so that new bytes never depend on lost ones."""
        return self.extents(version) if self.fault(version) is None else []

    def checked_chunks(self, version: Version) -> Iterator[bytes]:
        yield from _checked(self.chunks(version), version)

    def fault(self, version: Version) -> str | None:
        """Why a version does not read back as it was written, if it does not."""
        try:
            deque(self.checked_chunks(version), maxlen=0)
        except DamagedError as error:
            return str(error)
        return None

    def mend(self, version: Version, content: BinaryIO) -> bool:
        """Store a damaged version again, if `content` still starts with it."""
        with suppress(DamagedError), self.writing():
            source = _checked(_read(content, 0, version.size), version)
            extents = [blocks.store(self, version.file, data) for data in source]
            self.db.execute(
                "UPDATE versions SET extents = ? WHERE id = ? AND size = ?",
                (msgspec.json.encode(extents).decode(), version.id, version.size),
            )
        return self.fault(version) is None

    def sources(self) -> dict[str, tuple[int, int, bool]]:
        """The size and modification time of every path as last read, and whether it was archived."""
        rows = self.rows("SELECT path, size, modified, version NOT NULL FROM sources")
        return {os.fsdecode(row[0]): row[1:] for row in rows}

    def source_version(self, path: Path) -> int | None:
        version: int | None = self.value("SELECT version FROM sources WHERE path = ?", os.fsencode(path))
        return version

    def paths_of(self, version: Version) -> list[Path]:
        paths = self.column(
            "SELECT path FROM sources JOIN versions ON versions.id = version WHERE file = ?"
            " ORDER BY sources.modified DESC",
            version.file,
        )
        return [Path(os.fsdecode(path)) for path in paths]

    def note_source(self, path: Path, size: int, modified: int, version: int | None) -> None:
        self.db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", (os.fsencode(path), size, modified, version))

    def roots(self) -> list[Path]:
        """The files and folders that were ingested, and that queries catch up on."""
        return [Path(os.fsdecode(path)) for path in self.column("SELECT path FROM roots")]

    def add_root(self, path: Path) -> None:
        with self.writing():
            self.db.execute("INSERT OR IGNORE INTO roots VALUES (?)", (os.fsencode(path),))

    def remove_root(self, path: Path) -> None:
        with self.writing():
            self.db.execute("DELETE FROM roots WHERE path = ?", (os.fsencode(path),))

    def is_forgotten(self, session_id: str) -> bool:
        return bool(self.value("SELECT 1 FROM forgotten WHERE id = ?", session_id))


def _sha256() -> "hashlib._Hash":
    from hashlib import sha256  # it loads OpenSSL, which a query does without

    return sha256()


def _read(content: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    content.seek(start)
    while data := content.read(min(BLOCK_BYTES, end - start)):
        start += len(data)
        yield data


def _hashed(source: Iterator[bytes], digest: "hashlib._Hash") -> Iterator[bytes]:
    for data in source:
        digest.update(data)
        yield data


def _checked(source: Iterator[bytes], version: Version) -> Iterator[bytes]:
    digest = _sha256()
    yield from _hashed(source, digest)
    if digest.hexdigest() != version.sha256:
        raise DamagedError("its content does not match its checksum")


def _longest_prefix(known: list[Version], content: BinaryIO, size: int) -> tuple[Version | None, "hashlib._Hash"]:
    """The longest version that `content` starts with, and the hash of that much."""
    digest, position = _sha256(), 0
    best: tuple[Version | None, hashlib._Hash] = None, digest.copy()
    for version in sorted(known, key=lambda version: version.size):
        if version.size > size:
            break
        for data in _read(content, position, version.size):
            digest.update(data)
        position = version.size
        if digest.hexdigest() == version.sha256:
            best = version, digest.copy()
    return best
