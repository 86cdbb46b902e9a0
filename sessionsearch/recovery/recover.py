"""Gap analysis: the most valuable facts that a compaction dropped, as a block for the agent."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sessionsearch import marker
from sessionsearch.errors import SessionSearchError
from sessionsearch.index import Thread
from sessionsearch.recovery import facts, rules
from sessionsearch.recovery.facts import Candidate, Fact
from sessionsearch.recovery.findings import findings
from sessionsearch.recovery.history import History
from sessionsearch.recovery.state import WorkingState
from sessionsearch.recovery.state_facts import StateFacts
from sessionsearch.recovery.text import size

RULE_SHARE = 0.6
"""How much of the room standing rules may claim before anything else is considered."""
USER_SHARE = 0.08
"""The same for the user's other words, which is what keeps a rule that has no cue."""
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
    ranked = [*user_candidates(history, rules.standing(history.events), room), *preferred]
    ranked += [*state.of_work(), *state.of_git(), *state.of_commands(), *findings(history)]
    chosen = facts.as_facts(facts.choose(ranked, room))
    return Recovery(
        session_id=thread.session_id,
        compaction=compaction or thread.compactions or None,
        summary=history.summary,
        facts=chosen,
        text=block(facts.render(chosen)) if chosen else "",
    )


def user_candidates(history: History, standing: Sequence[rules.Statement], room: int) -> Iterator[Candidate]:
    """The user's words that are gone. A paraphrase in the summary does not count as a rule's survival."""
    for_rules, for_others = RULE_SHARE * room, USER_SHARE * room
    for statement in rules.strongest_first(standing):
        if not history.lost[statement.position] or history.survived(statement.text):
            continue
        cost = size(statement.text) + facts.LINE_OVERHEAD
        if statement.strength >= rules.RULE:
            is_essential = (for_rules := for_rules - cost) >= 0 or room < ROOM_FOR_INTRODUCTION
        else:
            is_essential = (for_others := for_others - cost) >= 0
        yield rules.candidate(statement, 1 - statement.position / len(history.events), is_essential=is_essential)
