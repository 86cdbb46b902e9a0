"""Finding and reading what was said."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, get_args

from sessionsearch.api.base import AnyPath, Base
from sessionsearch.errors import ModelUnavailableError, SessionSearchError
from sessionsearch.index import Index, ids
from sessionsearch.model import KINDS, Event, Hit, Kind, Session
from sessionsearch.search import sessions
from sessionsearch.search.engine import Mode, Models, Search
from sessionsearch.search.query import Query
from sessionsearch.search.scope import Filters, Scope

if TYPE_CHECKING:
    from sessionsearch.search.excerpt import Excerpt

MOST_HITS = 1000


class Searching(Base):
    def query(
        self,
        text: str,
        *,
        mode: Mode = "hybrid",
        limit: int = 10,
        rerank: bool = False,
        prefix: bool = False,
        **filters: Unpack[Filters],
    ) -> list[Hit]:
        """The passages that best match any text, best first. A phrase in double quotes must occur exactly.

        If the model is missing, a hybrid search warns and goes on by keyword. `rerank` needs the extra `models`.
        `prefix` is for searching while someone types: the last word also matches the words that it starts.
        """
        if mode not in get_args(Mode):
            raise SessionSearchError(f"{mode!r} is not a mode: choose from {', '.join(get_args(Mode))}")
        if not 0 < limit <= MOST_HITS:
            raise SessionSearchError(f"the limit must be from 1 to {MOST_HITS}")
        query = Query(text, prefix=prefix)
        reranker = self._semantics.rerank if rerank else None
        models: Models | None = None

        def prepare() -> None:
            nonlocal models
            try:
                if mode != "keyword" and self._store.index.value("SELECT 1 FROM passages"):
                    models = self._semantics.for_query()
            except ModelUnavailableError as error:
                if mode == "semantic":
                    raise
                self._warn_once(f"searching by keyword alone: {error}")

        return self._read(
            lambda index: Search(query, Scope(index, filters), models, limit).hits(mode, reranker), prepare
        )

    def sessions(
        self, *, limit: int | None = None, subagents: bool = False, **filters: Unpack[Filters]
    ) -> list[Session]:
        """The sessions that have anything within the filters, the most recently active first."""

        def work(index: Index) -> list[Session]:
            threads = index.threads_by_id(Scope(index, filters).thread_ids()).values()
            mains = set(index.column(f"SELECT session_id FROM threads WHERE subagent = '' AND {sessions.HAS_EVENTS}"))
            # A session of which only subagents were archived is listed as its newest subagent.
            listed: dict[object, Session] = {}
            for thread in threads:
                if thread.session_id and (subagents or not thread.subagent or thread.session_id not in mains):
                    listed.setdefault(thread.id if subagents else thread.session_id, thread.session())
            return list(listed.values())[:limit]

        return self._read(work)

    def session(self, session: str | None = None, *, folder: AnyPath | None = None) -> Session:
        """The session with this id or unique prefix, or `SESSION/SUBAGENT`.

        Given none, the newest with real work in the worktree of `folder` (the current one), else in its project.
        """
        return self._read(lambda index: sessions.find_thread(index, session, Path(folder or ".")).session())

    def project(self, folder: AnyPath = ".") -> str:
        """The project that a folder belongs to, as `Session.project` names it."""
        return self._read(lambda index: sessions.place_of(index, Path(folder).expanduser().resolve())[0])

    def events(
        self, session: str, *, kinds: Sequence[Kind] = KINDS, offset: int = 0, limit: int | None = None
    ) -> list[Event]:
        """A session's events of these kinds, in order."""

        def work(index: Index) -> list[Event]:
            rows = ids.rows_of(sessions.find_thread(index, session).id)
            return list(index.events(*rows, kinds, offset=offset, limit=-1 if limit is None else limit))

        return self._read(work)

    def show(self, ref: str, *, context: int = 3) -> "Excerpt":
        """The event that a hit's `ref` points into, with `context` events on either side."""
        from sessionsearch.search.excerpt import excerpt

        return self._read(lambda index: excerpt(index, ref, max(context, 0)))

    def transcript(self, session: str, *, brief: bool = False) -> str:
        """A session as Markdown. With `brief`, only what the user said, system notices and thinking."""
        from sessionsearch import markdown

        events = self.events(session, kinds=markdown.BRIEF if brief else KINDS)
        return "\n".join(markdown.render_session(self.session(session), events))

    def raw_size(self, session: Session) -> int:
        """The size in bytes of a session's archived files."""
        versions = self._store.archive.versions(
            "session_id = ? AND subagent = ?", session.session_id, session.subagent or ""
        )
        return sum({version.file: version.size for version in versions}.values())

    def reopen_command(self, session: Session) -> list[str]:
        """The command that resumes a session in its own agent, to be run in `session.cwd`."""
        from sessionsearch.readers import READERS

        versions = self._store.archive.versions("session_id = ? AND subagent = ''", session.session_id)
        return READERS[session.agent].reopen(session.session_id, versions[-1].key.location if versions else "")
