"""Turn each session in OpenCode's storage into a file: `{"info": ...}`, then a line per message.

The database also holds credentials, so only the tables named here are ever read, and never for writing.
What changes at every step is left out or held back, so that the file of a growing session only grows.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import msgspec

from sessionsearch.database import sqlite3
from sessionsearch.readers.base import Extract, Identity
from sessionsearch.readers.opencode.messages import is_unfinished
from sessionsearch.readers.records import Record, decode, mapping, string

SQLITE_MAGIC = b"SQLite format 3\0"
PATIENCE_SECONDS = 300
"""A reply that has not changed for this long is taken as it is: its client may have died."""
DEEPEST_SUBAGENT = 20
INFO_COLUMNS = {
    "id": "id",
    "parent_id": "parentID",
    "fork_session_id": "forkedFrom",
    "project_id": "projectID",
    "slug": "slug",
    "directory": "directory",
    "title": "title",
    "version": "version",
}
# The table of sessions, that of their messages, and the order of those. The first that holds a session counts.
GENERATIONS = (
    ("session_v2", "session_message", ("seq",)),
    ("session", "message", ("time_created", "id")),
    ("session", "session_message", ("seq",)),
)


def identity(info: Record, suffix: str = ".jsonl") -> Identity:
    id, cwd = string(info, "id"), string(info, "directory")
    parent = string(info, "rootID", "parentID")
    return Identity(parent or id, id + suffix, id if parent else "", cwd)


def in_database(path: Path) -> list[Extract] | None:
    with path.open("rb") as file:
        if file.read(len(SQLITE_MAGIC)) != SQLITE_MAGIC:
            return None
    found: dict[str, tuple[Record, tuple[int, int], str, str]] = {}
    with _opened(path) as db:
        generations = [generation for generation in GENERATIONS if _is_present(db, *generation)]
        for sessions, messages, order in generations:
            for info, stamp in _sessions(db, sessions, messages, order):
                found.setdefault(info["id"], (info, stamp, messages, ", ".join(order)))
    parents = {id: string(info, "parentID") for id, (info, *_) in found.items()}
    extracts = []
    for info, stamp, messages, ordering in found.values():
        root = string(info, "parentID")
        for _ in range(DEEPEST_SUBAGENT):
            root = parents.get(root) or root
        if root:
            info["rootID"] = root
        extracts.append(Extract(identity(info), stamp, partial(_read, path, info, messages, ordering, stamp[1])))
    return extracts if generations else None


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _is_present(db: sqlite3.Connection, sessions: str, messages: str, order: tuple[str, ...]) -> bool:
    return {"id", "directory"} <= _columns(db, sessions) and {"session_id", "data", *order} <= _columns(db, messages)


def _sessions(
    db: sqlite3.Connection, sessions: str, messages: str, order: tuple[str, ...]
) -> Iterator[tuple[Record, tuple[int, int]]]:
    """Those that have messages, each with a stamp that needs only indexes and its last message."""
    columns = sorted(_columns(db, sessions) & INFO_COLUMNS.keys())
    newest_first = ", ".join(f"{column} DESC" for column in order)
    parts = "(SELECT count(*) FROM part WHERE message_id = m.id)" if messages == "message" else "0"
    rows = db.execute(
        f"SELECT (SELECT count(*) FROM {messages} WHERE session_id = s.id) + {parts},"
        " max(ifnull(s.time_updated, 0), ifnull(m.time_updated, 0)), s.time_created,"
        f" {', '.join(f's.{column}' for column in columns)} FROM {sessions} s JOIN {messages} m"
        f" ON m.rowid = (SELECT rowid FROM {messages} WHERE session_id = s.id ORDER BY {newest_first} LIMIT 1)"
    )
    for count, updated, created, *values in rows:
        info = {INFO_COLUMNS[column]: value for column, value in zip(columns, values, strict=True) if value}
        yield info | {"time": {"created": created}}, (count, updated * 1_000_000)


def _read(path: Path, info: Record, table: str, order: str, updated: int) -> tuple[bytes, bool]:
    session = (info["id"],)
    with _opened(path) as db:
        if table == "message":
            parts = defaultdict(list)
            query = "SELECT message_id, id, data FROM part WHERE session_id = ? ORDER BY id"
            for message, id, data in db.execute(query, session):
                parts[message].append({"id": id, **_decoded(data)})
            rows = db.execute(f"SELECT id, data FROM message WHERE session_id = ? ORDER BY {order}", session)
            messages = [_message({"id": id, **_decoded(data)}, parts[id]) for id, data in rows]
        else:
            rows = db.execute(f"SELECT id, type, data FROM {table} WHERE session_id = ? ORDER BY {order}", session)
            messages = [{"id": id, "type": kind, **_decoded(data)} for id, kind, data in rows]
    end = len(messages) if time.time() - updated / 1e9 > PATIENCE_SECONDS else _settled(messages)
    return _lines(info, messages[:end]), end == len(messages)


def _settled(messages: list[Record]) -> int:
    """How many messages come before the reply that is being written. Prompts can queue up behind it."""
    for position in reversed(range(len(messages))):
        message = mapping(messages[position], "info") or messages[position]
        if is_unfinished(message):
            return position
        if string(message, "role", "type") == "assistant":
            break
    return len(messages)


def in_folders(path: Path) -> list[Extract] | None:
    """Before the database, each session, message and part was a file."""
    info, status = decode(path.read_bytes()) or {}, path.stat()
    if string(info, "id") != path.stem:
        return None

    def children(kind: str, parent: str) -> list[tuple[str, Record]]:
        files = sorted((path.parents[2] / kind / parent).glob("*.json"))
        return [(file.stem, _decoded(file.read_text("utf-8", "replace"))) for file in files]

    def read() -> tuple[bytes, bool]:
        messages = children("message", path.stem)
        return _lines(info, [_message(m, [part for _, part in children("part", id)]) for id, m in messages]), True

    return [Extract(identity(info), (status.st_size, status.st_mtime_ns), read)]


def _decoded(data: str) -> Record:
    return record if (record := decode(data or "{}")) is not None else {"unreadable": data}


def _message(info: Record, parts: list[Record]) -> Record:
    if info.get("role") == "user":
        info.pop("summary", None)  # diffs of the turn so far, which OpenCode works out again after each step
    return {"info": info, "parts": parts}


def _lines(info: Record, messages: list[Record]) -> bytes:
    return msgspec.json.Encoder().encode_lines([{"info": info}, *messages])
