"""Walk files and folders for regular files."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

NEVER_TRANSCRIPTS = frozenset({".git", "node_modules"})


def walk(
    roots: Iterable[Path], avoid: Path, complain: Callable[[str, str], None]
) -> Iterator[tuple[str, os.stat_result]]:
    """Each regular file once, through symbolic links but never round a loop or into `avoid`."""
    waiting = sorted(map(str, roots), reverse=True)
    avoided = avoid.stat()
    seen = {(avoided.st_dev, avoided.st_ino)}
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)  # noqa: PTH116 (every query does this for every file, and pathlib is slower)
            if (inode := (status.st_dev, status.st_ino)) in seen and status.st_ino:
                continue
            seen.add(inode)
            if stat.S_ISREG(status.st_mode):
                yield path, status
            elif stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as entries:
                    waiting += sorted((e.path for e in entries if e.name not in NEVER_TRANSCRIPTS), reverse=True)
            else:
                complain(path, "not a regular file")
        except FileNotFoundError:
            continue
        except OSError as error:
            complain(path, error.strerror or str(error))
