"""Store a rewritten file as runs of its previous version, plus what is new."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import accumulate, islice
from typing import BinaryIO, NamedTuple

from sessionsearch.archive import blocks
from sessionsearch.archive.blocks import BLOCK_BYTES, Extent
from sessionsearch.database import Database

# Ends of lines and, for JSON on one line, of objects. Cuts depend on content, so an insertion shifts none of them.
CUT = re.compile(rb"\n|\},")
SHORTEST_RUN = 96
MOST_PIECES = 500_000
"""Bounds the memory of a comparison. What the old version has beyond that many pieces is stored again."""


class Run(NamedTuple):
    old_start: int | None  # None for new bytes
    data: bytearray


def store_rewrite(archive: Database, file: int, old: Sequence[Extent], content: Iterable[bytes]) -> list[Extent]:
    """Store what `content` adds to `old`, and return the extents of the whole."""
    old_pieces = _fingerprints(blocks.as_file(blocks.chunks(archive, old)))
    starts = list(accumulate((extent.length for extent in old), initial=0))
    extents: list[Extent] = []
    waiting: list[int] = []  # the extents that lie in `fresh`, whose block has no id yet
    fresh = bytearray()

    def flush() -> None:
        block = blocks.store(archive, file, bytes(fresh)).block
        for number in waiting:
            extents[number] = extents[number]._replace(block=block)
        waiting.clear()
        fresh.clear()

    for old_start, data in _runs(*old_pieces, blocks.as_file(iter(content))):
        if old_start is not None and len(data) >= SHORTEST_RUN:
            first = bisect_right(starts, old_start) - 1
            offset = old_start - starts[first]
            extents += blocks.sliced(map(old.__getitem__, range(first, len(old))), offset, offset + len(data))
            continue
        if len(fresh) + len(data) > BLOCK_BYTES:
            flush()
        if waiting and waiting[-1] == len(extents) - 1:
            extents[-1] = extents[-1]._replace(length=extents[-1].length + len(data))
        else:
            waiting.append(len(extents))
            extents.append(Extent(0, len(fresh), len(data)))
        fresh += data
    if fresh:
        flush()
    return _joined(extents)


def _pieces(content: BinaryIO) -> Iterator[bytes]:
    while line := content.readline(BLOCK_BYTES // 4):
        start = 0
        for cut in CUT.finditer(line):
            yield line[start : cut.end()]
            start = cut.end()
        if start < len(line):
            yield line[start:]


def _fingerprint(piece: bytes) -> bytes:
    return blake2b(piece, digest_size=16).digest()


def _fingerprints(old: BinaryIO) -> tuple[dict[bytes, int], dict[int, bytes]]:
    """Where each distinct piece of the old content first starts, and which piece starts at each cut."""
    first: dict[bytes, int] = {}
    at: dict[int, bytes] = {}
    offset = 0
    for piece in islice(_pieces(old), MOST_PIECES):
        at[offset] = fingerprint = _fingerprint(piece)
        first.setdefault(fingerprint, offset)
        offset += len(piece)
    return first, at


def _runs(first: dict[bytes, int], at: dict[int, bytes], new: BinaryIO) -> Iterator[Run]:
    run = Run(None, bytearray())
    for piece in _pieces(new):
        fingerprint = _fingerprint(piece)
        continues = run.old_start is not None and at.get(run.old_start + len(run.data)) == fingerprint
        if not continues or len(run.data) + len(piece) > BLOCK_BYTES:
            if run.data:
                yield run
            run = Run(first.get(fingerprint), bytearray())
        run.data.extend(piece)
    if run.data:
        yield run


def _joined(extents: Iterable[Extent]) -> list[Extent]:
    joined: list[Extent] = []
    for extent in extents:
        if joined and (last := joined[-1]).block == extent.block and last.start + last.length == extent.start:
            joined[-1] = last._replace(length=last.length + extent.length)
        else:
            joined.append(extent)
    return joined
