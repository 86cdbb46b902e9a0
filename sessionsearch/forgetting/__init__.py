"""Remove sessions from the store for good."""

from typing import Literal

from msgspec import Struct

from sessionsearch.model import Note, Session


class Copy(Struct, frozen=True):
    """A session that holds text of one that is to be forgotten."""

    session: Session
    reason: Literal["fork or hand-over", "same messages"]


class ForgetPlan(Struct, frozen=True, kw_only=True):
    """What `forget` would remove."""

    sessions: list[Session]
    notes: list[Note]
    raw_bytes: int
    copies: list[Copy]
    """Removed only on request."""
    mentions: list[Session]
    """Other sessions whose files hold one of the ids, as search results do. They may quote it, and they stay."""
