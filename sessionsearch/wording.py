"""How the front ends name and count things."""

from datetime import datetime
from pathlib import PureWindowsPath

from sessionsearch.model import Hit, Session

CLIENTS = {"claude": "Claude Code", "codex": "Codex"}
"""The agents that can be wired, and launched with a prompt."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def name_of(found: Session | Hit) -> str:
    """`SESSION` or `SESSION/SUBAGENT`, as commands and the API take it."""
    return "/".join(filter(None, (found.session_id, found.subagent)))


def project_name(project: str) -> str:
    return PureWindowsPath(project).name or project  # it takes both kinds of slash


def short_id(id: str) -> str:
    """Time-ordered ids share their first eight characters."""
    return id[:13]


def local_time(timestamp: str | None) -> datetime | None:
    """None for a time that is missing, or that this platform cannot show."""
    try:
        return datetime.fromisoformat(timestamp or "").astimezone()
    except (ValueError, OverflowError, OSError):
        return None
