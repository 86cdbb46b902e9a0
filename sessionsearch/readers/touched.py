"""The paths of the files that a tool call names."""

import ntpath
import posixpath
import re

PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", re.MULTILINE)
WINDOWS_PATH = re.compile(r"[A-Za-z]:[/\\]|\\\\")


def paths(names: list[str], cwd: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(joined(cwd, name) for name in names))


def joined(folder: str, name: str) -> str:
    """By the rules of the system that the session ran on, which need not be this one."""
    rules = ntpath if WINDOWS_PATH.match(folder) or WINDOWS_PATH.match(name) else posixpath
    return str(rules.normpath(rules.join(folder, name)))
