"""Find the Git repository of a folder on this machine, without running Git."""

import re
from contextlib import suppress
from pathlib import Path

ORIGIN = re.compile(r'\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)


def find_repository(folder: Path) -> tuple[str, str, str] | None:
    """The main checkout, the worktree that holds `folder`, and the URL of `origin`."""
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
            return str(repository), str(worktree), origin[1] if origin else ""
    return None


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
