"""Look into whole stores, and play several machines."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import zstandard

from sessionsearch import SessionSearch

COMPRESSED = {"archive.db": ["data FROM blocks"], "index.db": ["text FROM bodies", "state FROM states"]}


@contextmanager
def machine(name):
    """The store of another machine, in the folder of that name."""
    with mock.patch("platform.node", return_value=name), SessionSearch(Path(name), catch_up=False) as store:
        yield store


def written_at(path, seconds):
    os.utime(path, (1_780_000_000 + seconds,) * 2)
    return path


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def restored(store):
    with tempfile.TemporaryDirectory() as folder:
        store.restore(to=folder)
        return tree(Path(folder))


def state(store, *queries):
    """All that a user can see of a store."""
    sessions = store.sessions(subagents=True)
    return {
        "files": restored(store),
        "sessions": sessions,
        "events": [store.events("/".join(filter(None, (s.session_id, s.subagent)))) for s in sessions],
        "notes": store.notes(None),
        "hits": [store.query(query) for query in queries],
    }


def titles_file(titles, folder=None):
    path = (folder or Path.home() / ".codex") / "session_index.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"id": id, "thread_name": title}) + "\n" for id, title in titles.items()))
    return path


def places_holding(home, *needles):
    """The files and compressed values of a store that hold any of these bytes."""
    # In another process, as closing a database file would release this one's locks on it.
    command = [sys.executable, __file__, home, *(needle.hex() for needle in needles)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines())


def _contents(home):
    yield from tree(home).items()
    for name, selections in COMPRESSED.items():
        with closing(sqlite3.connect(f"{(home / name).as_uri()}?mode=ro", uri=True)) as db:
            for selection in selections:
                for (value,) in db.execute(f"SELECT {selection}"):
                    if isinstance(value, bytes):
                        yield selection, zstandard.decompress(value)


if __name__ == "__main__":
    wanted = list(map(bytes.fromhex, sys.argv[2:]))
    sys.stdout.writelines(f"{name}\n" for name, data in _contents(Path(sys.argv[1])) if any(w in data for w in wanted))
