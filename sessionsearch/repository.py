"""Find the Git repository of a folder on this machine, without running Git."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ORIGIN = re.compile(r'\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)


class Repository(NamedTuple):
    root: str
    """The main checkout."""
    worktree: str
    origin: str
    """The URL of that remote, or empty."""


def worktree_of(folder: Path) -> Path:
    """Outside a repository, the folder itself."""
    found = find_repository(folder := folder.resolve())
    return Path(found.worktree) if found else folder


def find_repository(folder: Path) -> Repository | None:
    with suppress(OSError, ValueError):
        if not folder.is_absolute() or not folder.is_dir():
            return None
        for worktree in (folder := folder.resolve(), *folder.parents):
            git = worktree / ".git"
            if git.is_file():
                git = worktree / _read(git).removeprefix("gitdir:").strip()
            if not (git / "HEAD").is_file():
                continue
            repository = worktree
            if (git / "commondir").is_file():
                git = (git / _read(git / "commondir")).resolve()
                repository = git.parent if git.name in (".git", ".bare") else git
            origin = ORIGIN.search(_read(git / "config"))
            return Repository(str(repository), str(worktree), origin[1] if origin else "")
    return None


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
