"""Which working directories the `exclude` setting covers."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from sessionsearch.archive.places import Place
from sessionsearch.index.projects import plain_remote
from sessionsearch.repository import find_repository


class Exclusions:
    """Paths are compared as on Windows, with either slash and in any letter case: they come from any machine."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.folders: set[PureWindowsPath] = set()
        self.names: set[PureWindowsPath] = set()
        self.remotes: set[str] = set()
        for entry in filter(str.strip, entries):
            folder = Path(entry.strip()).expanduser()
            (self.folders if PureWindowsPath(folder).root else self.names).add(PureWindowsPath(folder))
            if folder.is_absolute():
                self._add_project(folder.resolve())

    def _add_project(self, folder: Path) -> None:
        self.folders.add(PureWindowsPath(folder))
        repository, worktree, url = find_repository(folder) or ("", "", "")
        if worktree == str(folder):  # a subfolder stands for itself alone
            self.folders.add(PureWindowsPath(repository))
            self.remotes |= {plain_remote(url)} - {""}

    def cover(self, cwd: str, place: Place | None = None) -> bool:
        if place and place.remote in self.remotes:
            return True
        spellings = [cwd, *(place[:2] if place else ())]
        if Path(cwd).is_absolute() and "\0" not in cwd:
            spellings.append(str(Path(cwd).resolve()))
        outer = [folder for path in map(PureWindowsPath, spellings) for folder in (path, *path.parents)]
        return any(folder in self.folders or any(folder.match(str(n)) for n in self.names) for folder in outer)
