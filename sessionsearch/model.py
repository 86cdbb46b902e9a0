"""One vocabulary for the transcripts of every agent."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal, get_args

from msgspec import Struct

Kind = Literal["user", "assistant", "thinking", "tool_call", "tool_result", "summary", "system", "note"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PROSE: frozenset[Kind] = frozenset({"user", "assistant", "thinking", "summary", "note"})

Action = Literal["", "run", "edit", "read", "plan", "task", "delegate", "recap", "pull_request"]

Progress = Callable[[str, int, int], None]
"""Told the name of a long step, how much of it is done, and its total."""


def no_progress(step: str, done: int, total: int) -> None:
    """The `Progress` of callers that show none."""


def timestamp(moment: datetime) -> str:
    """The one form in which times are kept, because it sorts as text: 2026-07-01T09:30:00.000Z."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Step(Struct, frozen=True, omit_defaults=True):
    """An item of a plan or task list. An update by `id` leaves its empty fields as they were."""

    text: str = ""
    status: str = ""
    id: str = ""


class Compaction(Struct, frozen=True, omit_defaults=True, tag=True):
    """Everything earlier left the model's context, except the events whose keys are `kept`."""

    trigger: str = ""
    kept: tuple[str, ...] = ()
    tokens_before: int | None = None


class Eviction(Struct, frozen=True, tag=True):
    """The results of these calls left the model's context, with no summary."""

    calls: tuple[str, ...]


class Rollback(Struct, frozen=True, omit_defaults=True, tag=True):
    """Everything from the event with this key onwards was undone; with `keep`, everything after it."""

    key: str
    keep: bool = False


class Event(Struct, kw_only=True, omit_defaults=True):
    """One thing said or done in a session."""

    kind: Kind
    text: str = ""
    key: str = ""
    """The reader's name for the record that held it; the same in every copy of the file."""
    timestamp: str | None = None
    branch: str = ""
    cwd: str = ""
    subagent: str = ""
    tool: str = ""
    call: str = ""
    """Shared by a tool call and its results."""
    action: Action = ""
    """What it does. A `plan` replaces all steps, and a `task` adds or updates some."""
    command: str = ""
    files: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    ok: bool | None = None
    """On a result: whether the call worked, or None where the transcript does not say."""
    effect: Compaction | Eviction | Rollback | None = None

    # Set by the index.
    ref: str = ""
    lost: bool = False
    dropped_by: int | None = None
    """The number of the compaction that dropped it, from 1; 0 if it was evicted between compactions."""
    abandoned: bool = False
    """Whether its turn was rolled back."""


class Info(Struct, frozen=True, kw_only=True):
    """What a transcript says of its session. Empty fields change nothing."""

    title: str = ""
    title_rank: int = 0
    """A title replaces one of the same or a lower rank. The first prompt has rank 0."""
    remote: str = ""
    parent: str = ""
    session_id: str = ""
    """Set only where the file describes sessions other than its own."""


class Session(Struct, frozen=True, kw_only=True):
    """A conversation with an agent, or the part of one that a subagent held."""

    session_id: str
    subagent: str | None
    agent: str
    project: str
    """The root folder of its repository, else its working directory."""
    title: str
    cwd: str
    branch: str | None
    started: str | None
    ended: str | None
    events: int
    prompts: int
    compactions: int
    parent: str | None
    """The session that it was forked from or handed over from."""
    machine: str


class Hit(Struct, frozen=True, kw_only=True):
    """A passage that matches a query."""

    session_id: str
    subagent: str | None
    agent: str
    project: str
    title: str
    branch: str | None
    timestamp: str | None
    kind: Kind
    ref: str
    lost: bool
    abandoned: bool
    score: float
    text: str
    highlights: tuple[tuple[int, int], ...]
    """Start and end of each match in `text`, in characters."""


class Note(Struct, frozen=True, kw_only=True):
    """A decision that the user wrote down, for one project or, where `project` is None, for all."""

    id: str
    created: str
    project: str | None
    text: str
