"""Read sessions and events from the index."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct, json

from sessionsearch.database import Database, json_list, sqlite3
from sessionsearch.index import bodies, ids, schema
from sessionsearch.model import KINDS, Event, Kind, Session

MOST_ROWS_KEPT, MOST_IDS_KEPT = 300, 2_000_000
_decode_ids = json.Decoder(list[int]).decode


class Thread(Struct):
    """A row of `threads`."""

    id: int
    session_id: str
    subagent: str
    agent: str
    machine: str = ""
    project: str = ""
    worktree: str = ""
    cwd: str = ""
    remote: str = ""
    branch: str = ""
    title: str = ""
    title_rank: int = 0
    parent: str = ""
    started: str | None = None
    ended: str | None = None
    events: int = 0
    prompts: int = 0
    compactions: int = 0
    length: int = 0

    def session(self) -> Session:
        fields = {name: getattr(self, name) for name in Session.__struct_fields__}
        for name in ("subagent", "branch", "parent"):
            fields[name] = fields[name] or None
        return Session(**fields)


class Passage(NamedTuple):
    id: int
    event: int
    start: int
    end: int
    fingerprint: int
    timestamp: str | None
    branch: str
    lost: bool
    abandoned: bool
    event_text: str

    @property
    def text(self) -> str:
        return self.event_text[self.start : self.end]

    @property
    def kind(self) -> Kind:
        return ids.kind_of(self.id)

    @property
    def ref(self) -> str:
        return ids.format_ref(self.fingerprint, self.id - self.event >> ids.POSITION_SHIFT)


class Index(Database):
    application_id = 0x53534958  # "SSIX"
    version = schema.VERSION
    schema = schema.SCHEMA
    synchronous = "NORMAL"  # what a power cut loses is indexed again

    _listed: dict[tuple[object, ...], list[list[int]]]
    _listed_in: tuple[int, int] | None = None
    cache_kilobytes = 32_000

    def upgrade(self, version: int) -> None:
        self.clear()

    def clear(self) -> None:
        """Empty the file in place, which is safe while other processes have it open."""
        empty = sqlite3.connect(":memory:", isolation_level=None)
        empty.execute(f"PRAGMA page_size = {self.value('PRAGMA page_size')}")
        self.create_tables(empty)
        with self.explained():
            empty.backup(self.db)
        empty.close()
        self._listed_in = None  # a backup counts as no change

    def id_lists(self, sql: str, *arguments: object) -> list[list[int]]:
        """One row of JSON arrays. Common words are slow to list and often asked for, so recent rows are kept."""
        state = self.value("PRAGMA data_version"), self.db.total_changes
        if state != self._listed_in:
            self._listed, self._listed_in = {}, state
        key = sql, *arguments
        lists = self._listed.pop(key, None) or list(map(_decode_ids, self.rows(sql, *arguments)[0]))
        while len(self._listed) >= MOST_ROWS_KEPT or sum(map(len, chain(*self._listed.values()))) > MOST_IDS_KEPT:
            del self._listed[next(iter(self._listed))]
        self._listed[key] = lists  # last, so that the least recently used comes first
        return lists

    def threads(self, where: str = "1", *arguments: object, limit: int = -1) -> list[Thread]:
        """The threads that meet an SQL condition, the most recently active first."""
        sql = f"SELECT * FROM threads WHERE {where} ORDER BY ended DESC, session_id, subagent LIMIT ?"
        return [Thread(*row) for row in self.db.execute(sql, (*arguments, limit))]

    def threads_by_id(self, thread_ids: Sequence[int]) -> dict[int, Thread]:
        return {t.id: t for t in self.threads("id IN (SELECT value FROM json_each(?))", json_list(thread_ids))}

    def has_reply(self, thread: Thread) -> bool:
        is_reply = ids.kind_among("id", ["assistant", "tool_call"])
        return bool(
            self.value(f"SELECT 1 FROM events WHERE id BETWEEN ? AND ? AND {is_reply}", *ids.rows_of(thread.id))
        )

    def events(
        self, first: int, last: int, kinds: Sequence[Kind] = KINDS, *, limit: int = -1, offset: int = 0
    ) -> Iterator[Event]:
        """The events with ids from `first` to `last`, in that direction."""
        order = "DESC" if first > last else "ASC"
        rows = self.db.execute(
            "SELECT ref, key, call, timestamp, branch, dropped_by, abandoned, details, text"
            f" FROM events CROSS JOIN bodies USING (id) WHERE id BETWEEN ? AND ? AND {ids.kind_among('id', kinds)}"
            f" ORDER BY id {order} LIMIT ? OFFSET ?",
            (min(first, last), max(first, last), limit, offset),
        )
        for ref, key, call, timestamp, branch, dropped_by, abandoned, details, text in rows:
            event = bodies.unpack(details, text)
            event.ref, event.key, event.call = ids.format_ref(ref), key, call
            event.timestamp, event.branch, event.abandoned = timestamp, branch, bool(abandoned)
            event.dropped_by, event.lost = dropped_by, dropped_by is not None
            yield event

    def passages(self, passage_ids: Sequence[int]) -> list[Passage]:
        """These passages, in the order of their ids."""
        rows = self.db.execute(
            "SELECT passages.id, event, start, end, ref, timestamp, branch, dropped_by NOT NULL, abandoned"
            " FROM passages JOIN events ON events.id = event"
            " WHERE passages.id IN (SELECT value FROM json_each(?)) ORDER BY 1",
            (json_list(passage_ids),),
        ).fetchall()
        stored = self.db.execute(
            "SELECT id, text FROM bodies WHERE id IN (SELECT value FROM json_each(?))",
            (json_list(row[1] for row in rows),),
        )
        texts = {event: bodies.unpack_text(text) for event, text in stored}
        return [Passage._make((*row, texts[row[1]])) for row in rows if row[1] in texts]

    def locate(self, ref: str) -> tuple[int, int] | None:
        """The ids of the event and the passage that a ref names."""
        if parsed := ids.parse_ref(ref):
            lowest, highest, passage = parsed
            if event := self.value("SELECT id FROM events WHERE ref BETWEEN ? AND ?", lowest, highest):
                return event, event + (passage << ids.POSITION_SHIFT)
        return None
