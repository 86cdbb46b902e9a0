"""The filters of the search screen, each of which one key steps through."""

from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text

from sessionsearch.model import Kind
from sessionsearch.search.scope import Filters
from sessionsearch.tui.keys import hint
from sessionsearch.tui.places import Place
from sessionsearch.tui.text import LOST, one_line, project_of

T = TypeVar("T")
KIND_GROUPS: dict[tuple[Kind, ...], str] = {
    (): "all kinds",
    ("user",): "user",
    ("assistant",): "assistant",
    ("thinking",): "thinking",
    ("tool_call", "tool_result"): "tools",
    ("summary",): "summaries",
    ("note",): "notes",
}
OPTIONS_WITHOUT_KEYS = ("file", "branch", "since", "until")


def with_next_scope(filters: Filters, place: Place | None) -> Filters:
    """From everything to the project of a place, then to its session, and back."""
    if filters.get("session") or not place:
        return {**filters, "project": None, "session": None}
    if place.project and not filters.get("project"):
        return {**filters, "project": place.project}
    return {**filters, "project": None, "session": place.session.partition("/")[0]}


def with_next_agent(filters: Filters, agents: Sequence[str]) -> Filters:
    return {**filters, "agent": _after(filters.get("agent"), [None, *agents])}


def with_next_kind(filters: Filters) -> Filters:
    return {**filters, "kind": _after(_kinds(filters), list(KIND_GROUPS))}


def with_lost_toggled(filters: Filters) -> Filters:
    return {**filters, "lost": not filters.get("lost")}


def described(filters: Filters) -> Text:
    session, project, agent, kinds = *map(filters.get, ("session", "project", "agent")), _kinds(filters)
    scope = f"session {str(session)[:8]}" if session else project_of(str(project)).plain if project else "everything"
    parts = [
        hint("ctrl+r", _chip(scope, session or project)),
        hint("ctrl+g", _chip(str(agent or "all agents"), agent)),
        hint("ctrl+t", _chip(KIND_GROUPS.get(kinds) or ", ".join(kinds), kinds)),
        hint("ctrl+l", _chip("lost only" if filters.get("lost") else "lost and kept", filters.get("lost"), LOST)),
        *(_chip(f"{name} {value}", True) for name in OPTIONS_WITHOUT_KEYS if (value := filters.get(name))),
    ]
    return Text("  ").join(parts)


def _chip(label: str, is_on: object, colour: str = "blue") -> Text:
    return Text(f" {one_line(label)} ", f"reverse {colour}") if is_on else Text(label, "dim")


def _kinds(filters: Filters) -> tuple[Kind, ...]:
    kinds = filters.get("kind") or ()
    return (kinds,) if isinstance(kinds, str) else tuple(kinds)


def _after(current: T, options: list[T]) -> T:
    return options[(options.index(current) + 1) % len(options) if current in options else 0]
