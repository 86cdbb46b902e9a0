"""Walk files and folders for regular files."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

DATABASES = (".db", ".sqlite", ".sqlite3")
NEVER_TRANSCRIPTS = frozenset({".git", "node_modules"})
# Some agents keep much else in each project's folder, and every query walks these.
ONLY_TRANSCRIPTS = {
    ".gemini/tmp": frozenset({"chats"}),
    ".qwen/projects": frozenset({"chats", "subagents"}),
    ".cursor/projects": frozenset({"agent-transcripts"}),
    ".copilot/session-state": frozenset({"events.jsonl", "workspace.yaml"}),
}
CROWDED = re.compile(rf"/({'|'.join(map(re.escape, ONLY_TRANSCRIPTS))})/[^/]+$")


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
                waiting += sorted(_children(path), reverse=True)
            else:
                complain(path, "not a regular file")
        except FileNotFoundError:
            continue
        except OSError as error:
            complain(path, error.strerror or str(error))


def _children(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        if crowded := CROWDED.search(folder.replace(os.sep, "/")):
            return [entry.path for entry in entries if entry.name in ONLY_TRANSCRIPTS[crowded[1]]]
        return [entry.path for entry in entries if entry.name not in NEVER_TRANSCRIPTS]


def stamp(path: str, status: os.stat_result) -> tuple[int, int]:
    """A size and a time that change whenever a file does. A database's newest rows are in its write-ahead log."""
    if path.endswith(DATABASES):
        with suppress(OSError):
            if (log := Path(f"{path}-wal").stat()).st_size:
                return status.st_size + log.st_size, max(status.st_mtime_ns, log.st_mtime_ns)
    return status.st_size, status.st_mtime_ns
