"""Add events to the index."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from sessionsearch.database import json_list
from sessionsearch.index import ids, marks
from sessionsearch.index.catalog import Index, Thread
from sessionsearch.index.entries import OPENING_CHARACTERS, Entry
from sessionsearch.model import PROSE, Event, Info

TITLE_CHARACTERS = 100
IS_PROSE = ids.kind_among("id", PROSE)


class Owner(NamedTuple):
    agent: str
    session_id: str
    subagent: str
    machine: str
    cwd: str = ""
    """The folder of a thread whose events name none."""


class Writer:
    """Writes inside the caller's transaction. Nothing can be found until `write_words` has run."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.documents: list[tuple[int, bytes]] = []

    def add(self, owner: Owner, entries: Sequence[Entry], infos: Iterable[Info] = ()) -> int:
        """Add the entries that the index lacks, and return how many those were."""
        known = set(
            self.index.column(
                "SELECT ref FROM events WHERE ref IN (SELECT value FROM json_each(?))",
                json_list(entry.fingerprint for entry in entries),
            )
        )
        by_subagent: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.fingerprint not in known:
                known.add(entry.fingerprint)
                by_subagent[entry.event.subagent].append(entry)
        for subagent, new in by_subagent.items():
            thread = self._thread(owner._replace(subagent=subagent))
            if not thread.events:  # a title can come first, from a file of another machine
                thread.machine = owner.machine
            self._append(thread, new)
            if owner.cwd and not thread.cwd:
                thread.cwd, thread.project = owner.cwd, ""
            self._save(thread)
        for session_id, group in groupby(infos, lambda info: info.session_id or owner.session_id):
            thread = self._thread(owner._replace(session_id=session_id))
            for info in group:
                _learn(thread, info)
            self._save(thread)
        return sum(map(len, by_subagent.values()))

    def write_words(self) -> None:
        self.documents.sort()  # FTS5 starts a segment whenever an id is lower than the last
        self.index.db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", self.documents)

    def _thread(self, owner: Owner) -> Thread:
        found = self.index.threads("session_id = ? AND subagent = ?", owner.session_id, owner.subagent)
        if found:
            return found[0]
        next_id = self.index.value("SELECT seq + 1 FROM sqlite_sequence WHERE name = 'threads'") or 1
        return Thread(next_id, owner.session_id, owner.subagent, owner.agent, owner.machine)

    def _save(self, thread: Thread) -> None:
        row = msgspec.structs.astuple(thread)
        self.index.db.execute(f"REPLACE INTO threads VALUES ({', '.join('?' * len(row))})", row)

    def _append(self, thread: Thread, entries: list[Entry]) -> None:
        events, texts, spans = [], [], []
        for entry in entries:
            event = entry.event
            row = passage = ids.row_id(thread.id, thread.length, event.kind)
            thread.length += len(entry.spans) or 1
            events.append(
                (row, entry.fingerprint, event.key, event.call, event.timestamp, event.branch, int(event.abandoned))
            )
            texts.append((row, entry.details, entry.stored_text))
            for (start, end), document in zip(entry.spans, entry.documents, strict=True):
                spans.append((passage, row, start, end))
                self.documents.append((passage, document))
                passage += 1 << ids.POSITION_SHIFT
            _count(thread, event)
        db = self.index.db
        db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", events)
        db.executemany("INSERT INTO bodies VALUES (?, ?, ?)", texts)
        db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", spans)
        db.execute(
            f"INSERT INTO unembedded SELECT id FROM passages WHERE id BETWEEN ? AND ? AND {IS_PROSE}",
            (events[0][0], ids.rows_of(thread.id)[1]),
        )
        paths = {path.replace("\\", "/") for entry in entries for path in entry.event.files}
        db.executemany("INSERT OR IGNORE INTO touched VALUES (?, ?)", [(thread.id, path) for path in paths])
        for values, entry in zip(events, entries, strict=True):
            marks.apply(self.index, thread, values[0], entry.event)


def _count(thread: Thread, event: Event) -> None:
    thread.events += 1
    thread.branch = event.branch or thread.branch
    if event.cwd and not thread.cwd:
        thread.cwd, thread.project = event.cwd, ""
    if event.timestamp:
        thread.started = min(thread.started or event.timestamp, event.timestamp)
        thread.ended = max(thread.ended or "", event.timestamp)
    thread.prompts += event.kind == "user"
    if not thread.title and event.kind == ("system" if thread.subagent else "user"):
        _learn(thread, Info(title=event.text))


def _learn(thread: Thread, info: Info) -> None:
    if info.title and info.title_rank >= thread.title_rank:
        title = " ".join(info.title[:OPENING_CHARACTERS].split())
        thread.title = title if len(title) <= TITLE_CHARACTERS else title[: TITLE_CHARACTERS - 1] + "…"
        thread.title_rank = info.title_rank
    if info.remote and not thread.remote:
        thread.remote, thread.project = info.remote, ""
    if info.parent and info.parent != thread.session_id:
        thread.parent = info.parent
