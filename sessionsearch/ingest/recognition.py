"""Work out which agent wrote a file, and which session it belongs to."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from sessionsearch.archive import FileKey
from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest import lines
from sessionsearch.masking import clean
from sessionsearch.readers import READERS
from sessionsearch.readers.base import Extract, Identity, Reader
from sessionsearch.readers.records import Record, decode, decode_all, plain_id

FIRST_RECORDS = (3, 30, 1000)
"""A longer look is taken only if a shorter one did not show the session and its folder."""
OUTER_FIELD = re.compile(r'^  "(\w+)": (?:"([^"\\]*)")?', re.MULTILINE)


def recognise(path: Path, content: BinaryIO, size: int) -> FileKey | None:
    path = Path(os.fsencode(path).decode(errors="replace"))  # names are stored as text
    # Agents name their files alike, so a path in one's own layout means nothing to the others.
    owners = [reader for reader in READERS.values() if reader.match(path)] or READERS.values()
    if found := (
        _first((reader, reader.companion(path)) for reader in owners)
        or _by_content(path, content, size)
        or _first((reader, reader.guess(path)) for reader in owners)
    ):
        reader, identity = found
        return _key(reader, identity, reader.location(path))
    return None


def extracts(path: Path) -> list[tuple[FileKey, Extract]] | None:
    """The sessions in a source that holds them in some other form than a file each, if this is one."""
    for reader in READERS.values():
        if (found := reader.extracts(path)) is not None:
            return [(_key(reader, extract.identity, plain_id(extract.identity.name)), extract) for extract in found]
    return None


def _key(reader: Reader, identity: Identity, location: str) -> FileKey:
    session_id, name, subagent, cwd = identity
    return FileKey(reader.agent, plain_id(session_id), subagent and plain_id(clean(subagent)), name, location, cwd)


def _by_content(path: Path, content: BinaryIO, size: int) -> tuple[Reader, Identity] | None:
    records = _records(content, size)
    head: list[Record] = []
    found = None
    for count in FIRST_RECORDS:
        if not (more := list(islice(records, count - len(head)))):
            break
        head += more
        found = _first((reader, reader.identify(path, head)) for reader in READERS.values()) or found
        if found and found[1].cwd:
            break
    return found


def _first(opinions: Iterator[tuple[Reader, Identity | None]]) -> tuple[Reader, Identity] | None:
    return next(((reader, identity) for reader, identity in opinions if identity), None)


def _records(content: BinaryIO, size: int) -> Iterator[Record]:
    """The records of JSON Lines, or the one record of a JSON document."""
    start = content.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    content.seek(0)
    if start.startswith(lines.ZSTD_MAGIC):
        content = lines.decompressed(content, size)
    elif b'{"' not in start and not start.startswith(b"{"):
        return
    elif start.startswith((b"{\n", b"{\r")):
        if size <= lines.LONGEST_LINE and (document := decode(content.read())):
            yield document
            return
        # Of a document that is damaged or too large, the first fields still tell whose it is.
        if fields := dict(OUTER_FIELD.findall(start.decode(errors="replace"))):
            yield fields
            return
        content.seek(0)
    with suppress(SessionSearchError):  # indexing reports it
        for line, _ in islice(lines.read_lines(content), 2 * FIRST_RECORDS[-1]):
            yield from filter(None, decode_all(line or b""))
