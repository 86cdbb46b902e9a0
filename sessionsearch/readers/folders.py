"""Find the working directory of an agent that records only a hash or a slug of it."""

import re
from collections.abc import Iterator, Sequence

from sessionsearch.readers.records import Record, described

ABSOLUTE_PATH = re.compile(r"(?<![\w/\\.])(?:[A-Za-z]:\\|/)[^\n\"'`<>:]{1,300}")
END_OF_FOLDER = re.compile(r"[/\\\s,)]|\.?$")
CHARACTERS_SEARCHED = 200_000


def mentioned(records: Sequence[Record]) -> Iterator[str]:
    """Each absolute path in these records, and the folders above it."""
    for path in dict.fromkeys(ABSOLUTE_PATH.findall(described(list(records))[:CHARACTERS_SEARCHED])):
        yield from (path[: end.start()] for end in END_OF_FOLDER.finditer(path, 1))
