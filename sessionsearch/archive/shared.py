"""Files about many sessions, such as a list of titles. A line belongs to the sessions whose ids it holds."""

import io
import re
from collections.abc import Callable, Iterable

from sessionsearch.archive.files import Archive, Version

SHARED = "session_id = ''"
POSSIBLE_ID = re.compile(r"[\w.:@-]+")

Keep = Callable[[list[str]], bool]
"""Told the words of a line that could be ids."""


def kept_lines(lines: Iterable[bytes], keep: Keep) -> bytes:
    return b"".join(line for line in lines if keep(POSSIBLE_ID.findall(line.decode(errors="replace"))))


def filtered_versions(archive: Archive, keep: Keep) -> list[tuple[Version, bytes]]:
    """Every version of every shared file, with what is left of it. Nothing is left of a damaged one."""
    return [(v, b"" if archive.fault(v) else kept_lines(archive.open(v), keep)) for v in archive.versions(SHARED)]


def add_versions(archive: Archive, versions: Iterable[tuple[Version, bytes]]) -> None:
    for version, data in versions:
        if data:
            archive.add(
                version.key, io.BytesIO(data), size=len(data), modified=version.modified, machine=version.machine
            )
