"""Compressed blocks, and content that is a list of extents in them."""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

import zstandard

from sessionsearch.database import Database
from sessionsearch.errors import DamagedError

BLOCK_BYTES = 4 << 20
# Transcripts repeat themselves at a distance, so the quickest level does nearly as well as 3 if it sees a whole block.
# So do both threads, with the largest overlap.
COMPRESSION = zstandard.ZstdCompressionParameters.from_level(
    1, window_log=22, hash_log=17, write_checksum=1, threads=2, job_size=1 << 20, overlap_log=9
)


class Extent(NamedTuple):
    block: int
    start: int
    length: int


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(compression_params=COMPRESSION).compress(data)


def store(archive: Database, file: int, data: bytes) -> Extent:
    block = archive.value("INSERT INTO blocks (file, data) VALUES (?, ?) RETURNING id", file, compress(data))
    return Extent(block, 0, len(data))


def load(archive: Database, block: int) -> bytes:
    try:
        frame = archive.value("SELECT CAST(data AS BLOB) FROM blocks WHERE id = ?", block) or b""
        if not 0 < zstandard.frame_content_size(frame) <= BLOCK_BYTES:
            raise DamagedError(f"block {block} of {archive.path} has an impossible size")
        return zstandard.decompress(frame)
    except zstandard.ZstdError as error:
        raise DamagedError(f"block {block} of {archive.path} is damaged") from error


def sliced(extents: Iterable[Extent], start: int, end: int) -> Iterator[Extent]:
    """The extents that hold the bytes from `start` to `end`."""
    for block, offset, length in extents:
        if end <= 0:
            return
        if start < length:
            skipped = max(start, 0)
            yield Extent(block, offset + skipped, min(end, length) - skipped)
        start, end = start - length, end - length


def chunks(archive: Database, extents: Iterable[Extent]) -> Iterator[bytes]:
    recent = lru_cache(maxsize=4)(lambda block: load(archive, block))
    for block, start, length in extents:
        yield recent(block)[start : start + length]


class _ChunkReader(io.RawIOBase):
    def __init__(self, source: Iterator[bytes]) -> None:
        self.source, self.rest = source, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self.rest = self.rest or memoryview(next(self.source, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size


def as_file(source: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_ChunkReader(source), 1 << 18)
