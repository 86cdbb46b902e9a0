"""Write archived files back, byte for byte."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from sessionsearch.archive.files import Archive, Version
from sessionsearch.errors import DamagedError, SessionSearchError
from sessionsearch.writing import write_atomically

UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f]")


def restore_to(archive: Archive, versions: Iterable[Version], folder: Path) -> list[Path]:
    """Write each file under `folder`/AGENT, with earlier versions beside it as NAME.~1~, NAME.~2~..."""
    planned: dict[Path, list[Version]] = defaultdict(list)
    for version in versions:
        agent, session_id, _, _, location, _ = version.key
        if "/" not in location and session_id not in location:  # loose files of many sessions can share a name
            location = f"{session_id}/{location}"
        planned[folder.joinpath(*safe_parts(f"{agent}/{location}"))].append(version)
    targets = {
        path if version is history[-1] else path.with_name(f"{path.name}.~{number}~"): version
        for path, history in planned.items()
        for number, version in enumerate(history, 1)
    }
    if escaping := [path for path in targets if not path.resolve().is_relative_to(folder.resolve())]:
        raise SessionSearchError(f"{escaping[0]} leads outside {folder}")
    return write_versions(archive, targets)


def write_versions(archive: Archive, targets: dict[Path, Version]) -> list[Path]:
    """Write each version to its path, unless any path already holds something else."""
    present = {path for path in targets if os.path.lexists(path)}
    if different := [path for path in present if not _holds(path, targets[path])]:
        raise SessionSearchError(f"{min(different)} exists and differs from the archived file; nothing was written")
    failures = []
    for path, version in targets.items():
        if path not in present:
            try:
                write_atomically(path, archive.checked_chunks(version))
            except DamagedError as error:
                failures.append(f"{path.name}: {error}")
    if failures:
        raise DamagedError(f"{len(failures)} of {len(targets)} files could not be restored: {'; '.join(failures)}")
    return list(targets)


def safe_parts(location: str) -> list[str]:
    """The parts of a stored path, none of which can climb out of a folder."""
    return [UNSAFE_IN_NAME.sub("_", part) if part.strip(". ") else "_" for part in location.split("/") if part]


def _holds(path: Path, version: Version) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == version.sha256
