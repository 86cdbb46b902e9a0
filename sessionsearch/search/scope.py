"""Filters, resolved into a condition that every source of candidates applies before it takes its best."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TypedDict

from sessionsearch.database import json_list
from sessionsearch.errors import SessionSearchError
from sessionsearch.index import Index, ids
from sessionsearch.model import KINDS, Kind
from sessionsearch.search import sessions
from sessionsearch.search.dates import period


class Filters(TypedDict, total=False):
    """What to leave out. A filter that is None or empty leaves out nothing."""

    session: str | None
    """An id or a unique prefix. Its subagents are included."""
    project: str | Path | None
    """A project's name, or any folder in it."""
    agent: str | None
    kind: Kind | Sequence[Kind] | None
    file: str | Path | None
    """Only sessions that read or changed a file whose path is or ends with this."""
    branch: str | None
    since: str | date | None
    until: str | date | None
    """Inclusive: a day counts to its end."""
    lost: bool
    """Only what a compaction dropped."""


class Scope:
    def __init__(self, index: Index, filters: Filters) -> None:
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise TypeError(f"unknown filter {min(unknown)!r}")
        self.index = index
        self.is_one_session = bool(filters.get("session"))
        self.kinds = _kinds(filters.get("kind") or KINDS)
        self._of_threads: list[tuple[str, object]] = []
        self._of_events: list[tuple[str, object]] = []
        self._add_places(filters)
        self._add_times(filters)
        where = " AND ".join(["events > 0", *(condition for condition, _ in self._of_threads)])
        arguments = [argument for _, argument in self._of_threads]
        self.lengths: dict[int, int] = dict(
            index.db.execute(f"SELECT id, length FROM threads WHERE {where}", arguments)
        )
        """The threads in scope, and how many passages each has."""
        self.is_everything = not (self._of_threads or self._of_events) and len(self.kinds) == len(KINDS)

    def _add_places(self, filters: Filters) -> None:
        if prefix := filters.get("session"):
            self._of_threads.append(("session_id = ?", sessions.session_id(self.index, prefix)))
        if project := filters.get("project"):
            named = json_list(sessions.projects_named(self.index, project))
            is_global_note = "(session_id = '' AND project = '')"
            self._of_threads.append((f"(project IN (SELECT value FROM json_each(?)) OR {is_global_note})", named))
        if agent := filters.get("agent"):
            self._of_threads.append(("agent = ?", _agent(agent)))
        if file := filters.get("file"):
            ending = "/" + str(file).replace("\\", "/").removeprefix("./").lstrip("/")
            touching = (
                "SELECT thread FROM touched, (SELECT ? AS ending) WHERE substr('/' || path, -length(ending)) = ending"
            )
            self._of_threads.append(
                (f"session_id IN (SELECT session_id FROM threads WHERE id IN ({touching}))", ending)
            )
        if branch := filters.get("branch"):
            self._of_events.append(("branch = ?", branch))
        if filters.get("lost"):
            self._of_events.append(("dropped_by >= ?", 0))

    def _add_times(self, filters: Filters) -> None:
        if not (filters.get("since") or filters.get("until")):
            return
        first = period(since)[0] if (since := filters.get("since")) else "0"
        last = period(until)[1] if (until := filters.get("until")) else "A"
        if first > last:
            raise SessionSearchError(f"since ({since}) is later than until ({until})")
        self._of_threads += [("ended >= ?", first), ("started <= ?", last)]
        self._of_events += [("timestamp >= ?", first), ("timestamp <= ?", last)]

    @property
    def arguments(self) -> list[object]:
        """The values for the placeholders of any one condition below."""
        return [argument for _, argument in self._of_events]

    def event_condition(self) -> str:
        """On `events`, apart from their thread."""
        return " AND ".join([ids.kind_among("events.id", self.kinds), *(test for test, _ in self._of_events)])

    def passage_condition(self, column: str) -> str:
        """On a column of passage ids."""
        conditions = ["1" if len(self.kinds) == len(KINDS) else ids.kind_among(column, self.kinds)]
        if self._of_threads:
            first, last = ids.rows_of(min(self.lengths, default=0))[0], ids.rows_of(max(self.lengths, default=0))[1]
            threads = ",".join(map(str, self.lengths))
            conditions.append(f"{column} BETWEEN {first} AND {last} AND {column} >> {ids.THREAD_SHIFT} IN ({threads})")
        if self._of_events:
            conditions.append(
                "EXISTS (SELECT 1 FROM passages p JOIN events ON events.id = p.event"
                f" WHERE p.id = {column} AND {self.event_condition()})"
            )
        return " AND ".join(conditions)

    def thread_ids(self) -> list[int]:
        """The threads that have an event in scope."""
        if not self._of_events and len(self.kinds) == len(KINDS):
            return list(self.lengths)
        sql = f"SELECT 1 FROM events WHERE id BETWEEN ? AND ? AND {self.event_condition()}"
        return [thread for thread in self.lengths if self.index.value(sql, *ids.rows_of(thread), *self.arguments)]


def _kinds(wanted: str | Sequence[str]) -> list[Kind]:
    names = {name.lower().replace("-", "_") for name in ([wanted] if isinstance(wanted, str) else wanted)}
    if unknown := names.difference(KINDS):
        raise SessionSearchError(f"{min(unknown)!r} is not a kind: choose from {', '.join(KINDS)}")
    return [kind for kind in KINDS if kind in names]


def _agent(name: str) -> str:
    from sessionsearch.readers import READERS

    agent = name.lower().removesuffix("-code").removesuffix("-cli")
    if agent not in READERS:
        raise SessionSearchError(f"{name!r} is not an agent: choose from {', '.join(READERS)}")
    return agent
