"""The tools. Their docstrings and descriptions are what the model reads."""

from typing import Annotated

from pydantic import Field

from sessionsearch.api import SessionSearch
from sessionsearch.index.ids import parse_ref
from sessionsearch.markdown import note_line
from sessionsearch.mcp_server import replies
from sessionsearch.mcp_server.replies import paged
from sessionsearch.model import Kind
from sessionsearch.wording import project_name

Page = Annotated[int, Field(ge=1, description="Long replies come in pages.")]
SessionName = Annotated[str | None, Field(description="An id or its start. By default the newest session here.")]


class Tools:
    def __init__(self, history: SessionSearch) -> None:
        self.history = history

    def search(
        self,
        query: Annotated[
            str, Field(description='Plain words, identifiers or error text. "Quoted" must occur exactly.')
        ],
        everywhere: Annotated[bool, Field(description="All projects, not only the current one.")] = False,
        project: Annotated[str | None, Field(description="Another project's name or folder.")] = None,
        session: Annotated[str | None, Field(description="Only this session: an id or its start.")] = None,
        kind: Kind | None = None,
        file: Annotated[str | None, Field(description="Only sessions that read or changed this file.")] = None,
        since: Annotated[str | None, Field(description="Such as 2026-07-01, yesterday or 2w.")] = None,
        lost: Annotated[bool, Field(description="Only what a compaction dropped.")] = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 8,
        page: Page = 1,
    ) -> str:
        """Find what was said, run or decided in past sessions, by words and by meaning. Best match first.

        It searches the current project unless told otherwise. Each hit has a [ref] for `show`.
        """
        is_here = not (everywhere or project or session)
        scope = "." if is_here else project
        hits = self.history.query(
            query, limit=limit, project=scope, session=session, kind=kind, file=file, since=since, lost=lost
        )
        widen = "Only the current project was searched. To search all, pass everywhere=true." if is_here else ""
        return paged(replies.render_hits(hits) or "Nothing found.", page, widen)

    def show(
        self,
        ref: Annotated[str, Field(description="A [ref] from a hit or a quotation, or a session's id.")],
        context: Annotated[int, Field(ge=0, le=50, description="Events on each side of a ref.")] = 3,
        full: Annotated[bool, Field(description="The whole of the ref's event, however long.")] = False,
        page: Page = 1,
    ) -> str:
        """Read a passage with what came before and after it, or a whole session."""
        ref = ref.strip("[] ")
        if not parse_ref(ref):
            return paged(self.history.transcript(ref), page)
        return paged(replies.render_excerpt(self.history.show(ref, context=context), full=full), page)

    def recover(
        self,
        session: SessionName = None,
        compaction: Annotated[int | None, Field(ge=1, description="Which one, from 1. By default the last.")] = None,
    ) -> str:
        """List the most valuable facts that a compaction dropped: rules, findings, working commands, Git state."""
        recovery = self.history.recover(session, max_bytes=replies.PAGE_BYTES, compaction=compaction)
        return paged(replies.without_tags(recovery.text) or f"No lost fact was found in {recovery.session_id}.", 1)

    def resume(
        self,
        session: SessionName = None,
        about: Annotated[str | None, Field(description="Add the best passages on this from any session.")] = None,
        page: Page = 1,
    ) -> str:
        """Get what is needed to carry on an earlier session: rules, findings, changed files, tasks, last request.

        The newest session may be this one, so find the earlier one's id with `search` first.
        """
        return paged(replies.without_tags(self.history.resume(session, about=about, prefix=False).text), page)

    def recap(self, session: SessionName = None) -> str:
        """Catch up on a session in a few sentences: its goal, progress and next step."""
        found = self.history.session(session)
        return paged(f"{replies.render_session(found)}\n{self.history.recap(found.session_id).text}", 1)

    def notes(self, page: Page = 1) -> str:
        """List the decisions that the user wrote down for this project and for all projects, oldest first."""
        return paged("".join(map(note_line, self.history.notes())) or "There are no notes.", page)

    def add_note(self, text: Annotated[str, Field(description="One point, in a sentence or two.")]) -> str:
        """Write down a decision that every later session of this project starts with. Only when the user asks."""
        note = self.history.add_note(text)
        return paged(f"Added {note.id} to {project_name(note.project or '')}.", 1)
