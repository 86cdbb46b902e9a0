"""Work out what a request to forget covers, and where else its text is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import re2
from msgspec.structs import replace

from sessionsearch.archive import Archive
from sessionsearch.database import json_list
from sessionsearch.errors import DamagedError, SessionSearchError
from sessionsearch.forgetting import Copy, ForgetPlan
from sessionsearch.index import Index, Thread, ids
from sessionsearch.masking import clean
from sessionsearch.model import Note, Session, timestamp
from sessionsearch.repository import find_repository
from sessionsearch.search.dates import period
from sessionsearch.search.sessions import complete, place_of, projects_named
from sessionsearch.store import Store
from sessionsearch.wording import project_name, short_id

SHORTEST_GLOBAL_ID = 26
UNMISTAKABLE_REPLY = 200
"""A reply this long is the same in two sessions only if it was copied."""


def plan(
    store: Store, notes: list[Note], named: Sequence[str], project: str | Path | None, before: str | date | None
) -> ForgetPlan:
    if bool(named) == bool(project or before):
        raise SessionSearchError("name either sessions, or a project or a date")
    if "" in (project, before):  # as from an unset variable: it must not widen what goes
        raise SessionSearchError("the project or date is empty")
    archive, index = store.archive, store.index
    sessions = _all_sessions(archive, index)
    chosen = _named(archive, named, sessions) if named else set(sessions)
    if project:
        root = _one_project(index, project)
        chosen = {id for id in chosen if sessions[id].project == root}
        notes = [note for note in notes if note.project and root in (note.project, _owner(index, note.project))]
    if before:
        limit, active = period(before)[0], _last_activity(archive, index)
        chosen = {id for id in chosen if active[id] < limit}
        notes = [note for note in notes if note.created < limit]
    chosen = with_nested_subagents(archive, chosen) & sessions.keys()
    forks = descendants(index, chosen) & sessions.keys()
    alike = _with_same_messages(index, chosen) & sessions.keys() - forks

    def listed(session_ids: Iterable[str]) -> list[Session]:
        # The project of a session that has nothing in the index comes from the archive, unmasked.
        shown = (replace(sessions[id], project=clean(sessions[id].project)) for id in session_ids)
        return sorted(shown, key=lambda s: (s.ended or "", s.session_id), reverse=True)

    return ForgetPlan(
        sessions=listed(chosen),
        notes=notes,
        raw_bytes=sum(version.size for version in archive.versions() if version.key.session_id in chosen),
        copies=[
            Copy(s, "fork or hand-over" if s.session_id in forks else "same messages") for s in listed(forks | alike)
        ],
        mentions=listed(_mentioning(archive, chosen, sessions.keys() - chosen - forks - alike)),
    )


def _all_sessions(archive: Archive, index: Index) -> dict[str, Session]:
    """Every archived session, even one in which nothing could be read."""
    threads = {thread.session_id: thread for thread in sorted(index.threads(), key=lambda t: not t.subagent)}
    sessions = {}
    for id, agent, cwd in archive.db.execute("SELECT session_id, agent, max(cwd) FROM files GROUP BY 1"):
        if id:
            thread = threads.get(id) or Thread(0, id, "", agent)
            thread.project = thread.project or cwd
            sessions[id] = thread.session()
    return sessions


def _named(archive: Archive, prefixes: Sequence[str], sessions: Iterable[str]) -> set[str]:
    # Forgotten ids count, so that a command given twice cannot come to mean another session.
    known = [*sessions, *archive.column("SELECT id FROM forgotten")]
    return {complete(prefix, known) for prefix in prefixes}


def _one_project(index: Index, name: str | Path) -> str:
    """A search takes any other folder for the project around it, but a typing slip must not delete that."""
    first, *others = projects_named(index, name)
    folder = Path(name).expanduser().resolve()
    is_named = str(name).lower() in (first.lower(), project_name(first).lower())
    if not (
        is_named or find_repository(folder) or index.threads("? IN (project, worktree, cwd)", str(folder), limit=1)
    ):
        return str(folder)
    if others:
        raise SessionSearchError(f"several projects are named {name}; give one of {', '.join([first, *others])}")
    return first


def _owner(index: Index, folder: str) -> str:
    """The project of which a folder is a clone, if it is one."""
    return place_of(index, Path(folder))[0] if find_repository(Path(folder)) else folder


def _last_activity(archive: Archive, index: Index) -> dict[str, str]:
    """By the transcripts' own times, else by their files'."""
    files = archive.db.execute(
        "SELECT session_id, max(modified) FROM versions JOIN files ON files.id = file GROUP BY 1"
    )
    active = {id: timestamp(datetime.fromtimestamp(max(modified, 0) / 1e9, UTC)) for id, modified in files}
    return active | dict(index.db.execute("SELECT session_id, max(ended) FROM threads WHERE ended NOT NULL GROUP BY 1"))


def with_nested_subagents(archive: Archive, session_ids: Iterable[str]) -> set[str]:
    """Also their subagents' ids, where those are global: titles and a subagent's own subagents are filed under them."""
    return set(
        archive.column(
            "WITH RECURSIVE tree (id) AS (SELECT value FROM json_each(?) UNION SELECT subagent FROM files, tree"
            " WHERE session_id = tree.id AND length(subagent) >= ?) SELECT id FROM tree",
            json_list(session_ids),
            SHORTEST_GLOBAL_ID,
        )
    )


def descendants(index: Index, session_ids: set[str]) -> set[str]:
    """The sessions that were forked or handed over from these, at any remove."""
    found = index.column(
        "WITH RECURSIVE tree (id) AS (SELECT value FROM json_each(?) UNION SELECT session_id FROM threads, tree"
        " WHERE parent = tree.id AND session_id != '') SELECT id FROM tree",
        json_list(session_ids),
    )
    return set(found) - session_ids


def _with_same_messages(index: Index, session_ids: set[str]) -> set[str]:
    """Forks that name no parent, and the sessions that these were forked from. A prompt typed twice is no copy."""
    found = index.column(
        "WITH talk AS MATERIALIZED (SELECT session_id, text, session_id IN (SELECT value FROM json_each(?)) AS chosen,"
        f" iif({ids.kind_among('events.id', ['assistant'])} AND length(text) >= ?, '', timestamp) AS moment"
        f" FROM events JOIN bodies USING (id) JOIN threads ON threads.id = events.id >> {ids.THREAD_SHIFT}"
        f" WHERE {ids.kind_among('events.id', ['user', 'assistant'])} AND text != '')"
        " SELECT DISTINCT session_id FROM talk WHERE NOT chosen AND moment NOT NULL"
        " AND moment || text IN (SELECT moment || text FROM talk WHERE chosen AND moment NOT NULL)",
        json_list(session_ids),
        UNMISTAKABLE_REPLY,
    )
    return set(found)


def _mentioning(archive: Archive, session_ids: set[str], among: set[str]) -> set[str]:
    if not session_ids:
        return set()
    options = re2.Options()
    options.max_mem = 256 << 20
    pattern = re2.compile(b"|".join(re2.escape(short_id(id).encode()) for id in session_ids), options)
    found = set()
    for version in archive.versions():
        with suppress(DamagedError):
            if version.key.session_id in among and any(map(pattern.search, archive.chunks(version))):
                found.add(version.key.session_id)
    return found
