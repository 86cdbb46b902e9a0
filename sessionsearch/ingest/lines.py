"""Read the lines of a transcript, plain or compressed, in bounded memory."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import BinaryIO

import zstandard

from sessionsearch.errors import SessionSearchError

LONGEST_LINE = 64 << 20
"""A longer line, or a longer file that is one document, is archived but not indexed."""
MOST_VALUES = 2_000_000
"""So is a line with more commas and brackets than this: parsed, each can take a hundred bytes."""
LARGEST_EXPANSION = 1000
ALWAYS_EXPANDED = 8 << 20
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class _Decompressed(io.RawIOBase):
    def __init__(self, source: BinaryIO, size: int) -> None:
        self.reader = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True, closefd=False)
        self.limit = ALWAYS_EXPANDED + LARGEST_EXPANSION * size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if self.reader.tell() > self.limit:
            raise SessionSearchError(f"it expands to over {LARGEST_EXPANSION} times its size")
        try:
            return self.reader.readinto1(buffer)
        except zstandard.ZstdError as error:
            raise SessionSearchError(f"it cannot be decompressed: {error}") from error


def decompressed(source: BinaryIO, size: int) -> BinaryIO:
    return io.BufferedReader(_Decompressed(source, size), 1 << 16)


def read_lines(source: BinaryIO) -> Iterator[tuple[bytes | None, int]]:
    """Each line and its size. One that is over a limit comes as None, and only once it has ended."""
    while line := source.readline(LONGEST_LINE):
        size = len(line)
        if size <= MOST_VALUES or _is_within_limits(line):
            yield line.removeprefix(BOM_UTF8), size
            continue
        while not line.endswith(b"\n"):
            if not (line := source.readline(1 << 20)):
                return
            size += len(line)
        yield None, size


def _is_within_limits(line: bytes) -> bool:
    return (len(line) < LONGEST_LINE or line.endswith(b"\n")) and sum(map(line.count, b",[{")) <= MOST_VALUES
