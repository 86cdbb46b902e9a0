"""Put archived files back where their agent will find them."""

from collections.abc import Iterable
from pathlib import Path

from sessionsearch.archive import Archive, Version
from sessionsearch.archive.foreign import seekable
from sessionsearch.archive.restore import safe_parts, write_versions
from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest.recognition import recognise
from sessionsearch.readers import READERS
from sessionsearch.readers.records import UUID


def restore_in_place(archive: Archive, versions: Iterable[Version]) -> tuple[list[Path], list[str]]:
    """Write the newest version of each file. Returns their paths, and the files whose place is not known."""
    newest = {version.file: version for version in versions if version.key.session_id}
    paths = {version: _place(archive, version) for version in newest.values()}
    targets = {path: version for version, path in paths.items() if path}
    homeless = [version.key.location for version, path in paths.items() if not path]
    if homeless and not targets:
        raise SessionSearchError(f"it is not known where the agent keeps {homeless[0]}; restore it to a folder")
    return write_versions(archive, targets), homeless


def _place(archive: Archive, version: Version) -> Path | None:
    if not (reader := READERS.get(version.key.agent)) or "/" not in version.key.location:
        return None
    folders = [root for root in reader.roots() if not root.suffix]  # a session cannot be put back into a database
    roots = [folder.resolve() for folder in folders]
    sources = [path for path in archive.paths_of(version) if path.as_posix().endswith(f"/{version.key.location}")]
    if own := [path for path in sources if any(map(path.is_relative_to, roots))]:
        return own[0]
    # The location may come from another machine: it must not name the agent's settings, or anything but this file.
    path = reader.home().joinpath(*safe_parts(version.key.location))
    if not any(folder in path.parents for folder in folders):
        return None
    with seekable(archive, version) as content:
        found = recognise(path, content, version.size)
    is_named_for_it = any(id and id[:8] in version.key.location for id in version.key[1:3])
    return path if found and found[:4] == version.key[:4] and is_named_for_it and _is_data(path, version) else None


def _is_data(path: Path, version: Version) -> bool:
    """An agent reads a Markdown file among its projects as instructions, unless that is in a session's own folder."""
    is_in_own_folder = version.key.session_id in filter(UUID.fullmatch, path.parent.parts)
    return is_in_own_folder or path.suffix.lower() in (".jsonl", ".json", ".zst", ".txt")
