"""Edit other programs' settings files, keeping all else in them as it was."""

import json
import re
import stat
from collections.abc import Callable, MutableMapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sessionsearch.errors import SessionSearchError
from sessionsearch.writing import write_atomically

Table = MutableMapping[str, Any]
BOM = "\ufeff"


class Change(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None
    """None where the file does not exist."""


def content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def parsed(path: Path) -> Table:
    """A JSON or TOML file. A missing or blank one is an empty table."""
    import tomlkit

    try:
        text = (content(path) or b"").decode("utf-8-sig")
        is_toml = path.suffix == ".toml"
        table: Table = tomlkit.parse(text.replace("\r\n", "\n")) if is_toml else json.loads(text.strip() or "{}")
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise SessionSearchError(f"{path} does not parse, so it was left alone: {error}") from error
    expect(table, dict, path, "the top level")
    return table


def expect(value: Any, kind: type, path: Path, name: str) -> Any:
    if not isinstance(value, kind):
        raise SessionSearchError(f"{path} was left alone: {name} should be a {'list' if kind is list else 'table'}")
    return value


def edited(path: Path, edit: Callable[[Table], None]) -> Change:
    """What `edit` would make of a file, in the file's own layout. A file that is left empty goes."""
    import tomlkit

    before, table = content(path), parsed(path)
    edit(table)
    if table == parsed(path):
        return Change(path, before, before)
    old = (before or b"").decode()
    if path.suffix == ".toml":
        text = tomlkit.dumps(table).rstrip("\n")
    else:
        indent = re.search(r'^[ \t]+(?=")', old, re.MULTILINE)
        text = json.dumps(table, indent=indent[0] if indent else 2, ensure_ascii=False) if table else ""
    if not text.strip() and not path.is_symlink():
        return Change(path, before, None)
    text = (text or ("{}" if path.suffix == ".json" else "")) + ("\n" if old.endswith("\n") or not old else "")
    text = BOM * old.startswith(BOM) + (text.replace("\n", "\r\n") if "\r\n" in old else text)
    return Change(path, before, text.encode(errors="backslashreplace"))  # which is JSON's form for a lone surrogate


def apply(changes: Sequence[Change]) -> None:
    """Make all of the changes, or none."""
    done: list[Change] = []
    try:
        for change in changes:
            if content(change.path) != change.before:
                raise SessionSearchError(f"{change.path} changed meanwhile, so nothing was done; try again")
            _put(change.path, change.after)
            done.append(change)
    except BaseException:
        for change in done:
            _put(change.path, change.before)
        raise


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
        if path.parent.name == "sessionsearch" and not any(path.parent.iterdir()):
            path.parent.rmdir()
        return
    target = path.resolve()  # a link into the user's dotfiles stays a link
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    write_atomically(target, [data])
    target.chmod(mode)
