"""Getting back what compaction lost, and carrying a session on."""

from typing import TYPE_CHECKING

from sessionsearch.api.noting import Noting
from sessionsearch.api.searching import Searching
from sessionsearch.errors import NotFoundError
from sessionsearch.index import Index, Thread, ids
from sessionsearch.marker import MOST_BYTES
from sessionsearch.model import Event
from sessionsearch.recovery import RESUME_TOKENS
from sessionsearch.search.sessions import find_thread

if TYPE_CHECKING:
    from sessionsearch.recovery.recap import Recap
    from sessionsearch.recovery.recover import Recovery
    from sessionsearch.recovery.resume import ResumePrompt
    from sessionsearch.recovery.window import Exchange


class Recovering(Searching, Noting):
    """In these methods a session that is left out is chosen as `session()` chooses it."""

    def recover(
        self,
        session: str | None = None,
        *,
        max_bytes: int = MOST_BYTES,
        compaction: int | None = None,
        llm: str | None = None,
    ) -> "Recovery":
        """The most valuable facts that a compaction dropped: by default the last, or one that came now.

        `llm` is a command that reads a prompt on stdin. If it fails, the default selection is returned with a warning.
        """
        from sessionsearch.recovery.history import History, live_events
        from sessionsearch.recovery.recover import recover

        def load(index: Index) -> tuple[Thread, list[Event]]:
            return (thread := find_thread(index, session)), live_events(index, thread)

        thread, events = self._read(load)
        history = History.after_compaction(events, compaction)
        preferred = []
        if llm:
            from sessionsearch.recovery.analysts import analyse
            from sessionsearch.recovery.llm import LlmError

            try:
                preferred = analyse(
                    history,
                    lambda text: self.query(text, session=thread.session_id, limit=4),
                    llm,
                    self.settings.llm_seconds,
                )
            except LlmError as error:
                self._warn(f"{error}; using the default selection")
        return recover(thread, history, compaction, max_bytes, preferred)

    def resume_prefix(self) -> str:
        """The first tier of every resume prompt."""
        from sessionsearch.recovery.resume import fixed_prefix

        return fixed_prefix(self.settings.resume_prefix)

    def resume(
        self, session: str | None = None, *, budget: int = RESUME_TOKENS, about: str | None = None, prefix: bool = True
    ) -> "ResumePrompt":
        """A prompt of at most `budget` tokens, at three bytes each, from which any agent can carry on a session.

        `about` adds the best passages on a subject from any session. Without `prefix`, the first tier is empty.
        """
        from sessionsearch.recovery.resume import resume

        passages = self.query(about) if about else []
        fixed = self.resume_prefix() if prefix else ""

        def work(index: Index) -> "ResumePrompt":
            thread = find_thread(index, session)
            return resume(index, thread, fixed, self._notes_of(index, [thread.project]), budget, passages)

        return self._read(work)

    def recap(self, session: str | None = None, *, llm: str | None = None) -> "Recap":
        """A catch-up on a session's last eight exchanges. `llm` is as for `recover`."""
        from sessionsearch.recovery import recap, window

        def load(index: Index) -> "list[Exchange]":
            first, last = ids.rows_of(find_thread(index, session).id)
            return window.recent_exchanges(index.events(last, first, ["user", "assistant"]))

        if not (exchanges := self._read(load)):
            raise NotFoundError("the session has no request to recap")
        if llm:
            from sessionsearch.recovery.llm import LlmError

            try:
                return recap.by_llm(exchanges, llm, self.settings.llm_seconds)
            except LlmError as error:
                self._warn(f"{error}; using the default recap")
        return recap.extractive(exchanges)
