"""Larger corpora for `benchmark.py`, made of altered copies of real transcripts.

A copy has new ids, and another last letter in a third of its words, so the vocabulary grows and no long text repeats.
"""

import os
import re
import uuid
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=ses_)[0-9a-f]{12}"
WORD = r"(?<= )[a-z]{4,}(?= )"  # between spaces, so never a name that a format depends on
ALTERABLE = re.compile(f"({ID}|{WORD})".encode())
ALTERABLE_IN_PATH = re.compile(f"({ID})".encode())


def multiply(home: Path, target: Path, times: int) -> None:
    """Write the files in `home` so many times over. Those with no id in their path, or compressed, come once."""
    for path in _files(home, "**/*"):
        name = os.fsencode(path.relative_to(home))
        name_parts, parts = ALTERABLE_IN_PATH.split(name), ALTERABLE.split(path.read_bytes())
        for copy in range(times if len(name_parts) > 1 and path.suffix != ".zst" else 1):
            written = target / os.fsdecode(_copy(name_parts, copy))
            written.parent.mkdir(parents=True, exist_ok=True)
            written.write_bytes(_copy(parts, copy))


def one_session(home: Path, target: Path, size: int) -> None:
    """Join copies of Claude Code's transcripts into one session of at least `size` bytes."""
    if not (paths := _files(home, ".claude/projects/*/*.jsonl")):
        raise SystemExit("The long session is made of Claude Code's transcripts, and there are none.")
    session = str(uuid.UUID(int=size, version=4))
    written = target / paths[0].relative_to(home).with_stem(session)
    written.parent.mkdir(parents=True)
    with written.open("wb") as file:
        for data in _endless(paths):
            file.write(re.sub(rb'"sessionId": ?"[^"]*"', f'"sessionId":"{session}"'.encode(), data.rstrip()) + b"\n")
            if file.tell() >= size:
                break


def _endless(paths: list[Path]) -> Iterator[bytes]:
    return (_copy(ALTERABLE.split(path.read_bytes()), copy) for copy in count() for path in paths)


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(filter(Path.is_file, folder.glob(pattern)))


def _copy(parts: list[bytes], copy: int) -> bytes:
    """Every second part is an id or a word. Copy 0 is the original."""
    return b"".join([_altered(part, copy) if copy and n % 2 else part for n, part in enumerate(parts)])


@cache
def _altered(part: bytes, copy: int) -> bytes:
    """The same length, as some records refer to others by offset."""
    chance = crc32(b"%d %b" % (copy, part))
    if not part.isalpha():
        return b"%08x" % chance + part[8:]
    return part if chance % 3 else part[:-1] + ascii_lowercase[chance // 3 % 26].encode()
