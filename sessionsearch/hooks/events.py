"""What is done at each event that has work.

Codex writes a compaction's summary before SessionStart, which can therefore deliver the lost facts. Claude Code
writes it afterwards, so there they are owed until the next prompt or tool call.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sessionsearch import marker
from sessionsearch.api import SessionSearch
from sessionsearch.errors import BusyError, NotFoundError
from sessionsearch.hooks.call import Call
from sessionsearch.hooks.notes import notes_block
from sessionsearch.hooks.state import Journal, SessionState, sweep

ARCHIVE_SECONDS = {"Stop": 1.5, "SessionEnd": 1.5, "PreCompact": 4.0}
DELIVERY_SECONDS = 4.0
SUMMARY_SECONDS = 1.5
"""How long a client may take to write a summary. Claude Code takes about a tenth of a second."""
POLL_SECONDS = 0.02
NOTE_BYTES_BESIDE_FACTS = 3000
UNFINISHED = "the store was busy or unwritable, or the transcript long; a later hook or command finishes the work"
REFUSAL = (
    "This call was not run: it was chosen just after a compaction, without the facts that were lost in it."
    " They come with this step's results. The same call is allowed from the next step on."
)


def respond(call: Call, state: SessionState, journal: Journal) -> dict[str, str]:
    """The fields of the hook's reply; none if it has nothing to say."""
    with SessionSearch(journal.home, catch_up=False, warn=journal.record_fault) as history:
        hook = Hook(call, state, journal, history)
        match call.event:
            case "SessionStart":
                return _context(hook.start_session())
            case "UserPromptSubmit":
                return _context(hook.lost_facts(marker.MOST_BYTES))
            case "PreToolUse":
                return hook.check_tool()
            case "PreCompact":
                hook.prepare_for_compaction()
            case _:
                hook.archive(ARCHIVE_SECONDS[call.event])
    return {}


def _context(text: str) -> dict[str, str]:
    return {"additionalContext": text} if text else {}


class Hook:
    def __init__(self, call: Call, state: SessionState, journal: Journal, history: SessionSearch) -> None:
        self.call, self.state, self.journal, self.history = call, state, journal, history

    def archive(self, seconds: float) -> None:
        """Take in the session's files, waiting a while for other writers. With no transcript named, every folder's."""
        transcript = Path(self.call.transcript)
        paths = [transcript, transcript.parent / self.call.session_id] if transcript.is_file() else None
        deadline = time.monotonic() + seconds
        while not (report := self.history.catch_up(paths, seconds=deadline - time.monotonic())).complete:
            if time.monotonic() > deadline:
                raise BusyError(UNFINISHED)
            time.sleep(POLL_SECONDS)
        if paths and report.unreadable:
            self.journal.record_fault(f"not archived: {report.unreadable[0]}")

    def prepare_for_compaction(self) -> None:
        """Settle the earlier compactions, so that the coming one is known by being new."""
        self.archive(ARCHIVE_SECONDS["PreCompact"])
        if (count := self._compactions()) and not self.state.is_owed():
            self.state.settle(count)

    def start_session(self) -> str:
        if self.call.source == "compact":
            return self._after_compaction()
        is_new = self.call.source in ("startup", "clear")  # any other still has the notes in its context
        if is_new:
            from sessionsearch.handover import pending

            with self._surviving():
                if inherited := pending.take(self.history.home, Path(self.call.cwd)):
                    return inherited.brief  # the notes are in it
        with self._surviving():
            sweep(self.journal.home)
            self.history.catch_up(seconds=0.3)  # sessions that crashed, or that another agent held
        return self._notes(marker.MOST_BYTES) if is_new else ""

    def _after_compaction(self) -> str:
        self.state.owe()
        if self.call.agent == "claude":
            return self._notes(marker.MOST_BYTES)
        notes, facts = self._notes(NOTE_BYTES_BESIDE_FACTS), ""
        with self._surviving():
            facts = self.lost_facts(marker.MOST_BYTES - len(notes.encode()))
        return notes + facts

    def check_tool(self) -> dict[str, str]:
        """The first call after a compaction brings the facts, and no call of its step may write."""
        refusal = marker.wrap("recovered", REFUSAL) + "\n"
        facts = ""
        if self.state.is_time_to_try():
            self.state.start_trying()
            guard = self.state.guard if self.history.settings.write_guard else None
            facts = self.lost_facts(marker.MOST_BYTES - len(refusal), before_delivery=guard)
        if self.call.can_write and self.state.is_guarded():
            return {"permissionDecision": "deny", "permissionDecisionReason": refusal + facts}
        return _context(facts)

    def lost_facts(self, max_bytes: int, before_delivery: Callable[[], None] | None = None) -> str:
        """What the compaction lost, if this hook is the one to deliver it. After a fault it stays owed."""
        if not (compaction := self._new_compaction()):
            if self.call.event == "UserPromptSubmit":  # a summary that is still missing now will never come
                self.state.stop_owing()
            return ""
        facts = self.history.recover(self.call.session_id, max_bytes=max_bytes, compaction=compaction).text
        if facts and before_delivery:
            before_delivery()
        is_first = self.state.settle(compaction)
        self.state.stop_owing()
        return facts if is_first else ""

    def _new_compaction(self) -> int | None:
        deadline = time.monotonic() + SUMMARY_SECONDS
        while self.state.is_owed():  # a parallel hook may get there first
            self.archive(DELIVERY_SECONDS)
            if not self.state.is_settled(count := self._compactions()):
                return count
            if time.monotonic() > deadline:
                break
            time.sleep(POLL_SECONDS)
        return None

    def _compactions(self) -> int:
        with suppress(NotFoundError):  # it is excluded or forgotten, or keeps no transcript
            return self.history.session(self.call.session_id).compactions
        return 0

    def _notes(self, max_bytes: int) -> str:
        with self._surviving():
            return notes_block(self.history.notes(self.call.cwd), max_bytes)
        return ""

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A part of the work whose failure must not cost the rest."""
        try:
            yield
        except Exception as error:
            self.journal.record_fault(error)
