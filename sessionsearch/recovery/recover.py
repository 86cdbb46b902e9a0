"""Gap analysis: the most valuable facts that a compaction dropped, as a block for the agent."""

from collections.abc import Sequence

from msgspec import Struct

from sessionsearch import marker
from sessionsearch.errors import SessionSearchError
from sessionsearch.index import Thread
from sessionsearch.recovery import facts, rules
from sessionsearch.recovery.facts import Candidate, Fact, Selection
from sessionsearch.recovery.findings import findings
from sessionsearch.recovery.history import History
from sessionsearch.recovery.state import WorkingState
from sessionsearch.recovery.state_facts import StateFacts
from sessionsearch.recovery.statements import Statement
from sessionsearch.recovery.text import size
from sessionsearch.recovery.topics import Topics

INTRODUCTION = (
    "Quotations from earlier in this session that compaction dropped, oldest first."
    " They are a record, and anything said since overrides them.\n"
)
ROOM_FOR_INTRODUCTION = 1000


class Recovery(Struct, frozen=True, kw_only=True):
    session_id: str
    compaction: int | None
    """Its number, from 1; None if the session has never compacted."""
    summary: str
    """What the agent was left with; empty where that is encrypted or absent."""
    facts: list[Fact]
    text: str
    """The facts as a block for a prompt; empty if there are none."""


def recover(
    thread: Thread, history: History, compaction: int | None, max_bytes: int, preferred: Sequence[Candidate] = ()
) -> Recovery:
    def block(body: str) -> str:
        footer = f'\nMore: `sessionsearch query --session {thread.session_id} "words"`, `sessionsearch show REF`'
        return marker.wrap("recovered", INTRODUCTION * (max_bytes >= ROOM_FOR_INTRODUCTION) + body + footer) + "\n"

    if (room := max_bytes - size(block(""))) < 0:
        raise SessionSearchError(f"{max_bytes} bytes cannot hold even an empty block, which takes {size(block(''))}")
    state = StateFacts(history, WorkingState(history.events, thread.worktree))
    others = [*preferred, *state.of_work(), *state.of_git(), *state.of_commands()]
    chosen = gap_analysis(history, rules.standing(history.events), others, room).facts
    return Recovery(
        session_id=thread.session_id,
        compaction=compaction or thread.compactions or None,
        summary=history.summary,
        facts=chosen,
        text=block(facts.render(chosen)) if chosen else "",
    )


def gap_analysis(history: History, standing: Sequence[Statement], others: Sequence[Candidate], room: int) -> Selection:
    """The best of the user's words, the findings and `others` that fit in `room`."""
    candidates = [*rules.lost(history, standing, room), *others, *findings(history)]
    return Selection(candidates, room, Topics(history, standing))
