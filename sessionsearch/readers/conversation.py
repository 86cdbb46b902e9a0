"""What the parsers of several agents have in common."""

from collections.abc import Iterator
from typing import Any

from msgspec import field

from sessionsearch.model import Event, Eviction, Kind, Rollback
from sessionsearch.readers import tools
from sessionsearch.readers.base import Parser

LONGEST_TRAIL = 5000


class Conversation(Parser):
    trail: list[tuple[str, str]] = field(default_factory=list)
    """The id of each of the latest entries, and the key of its events if it had any."""
    last: str = ""
    """The key of the latest event."""

    def event(self, kind: Kind, key: str, text: str, **fields: Any) -> Event:
        self.last = key
        return super().event(kind, key, text, **fields)

    def say(self, kind: Kind, key: str, text: str) -> Iterator[Event]:
        """An event, unless there is no text. What a subagent is told does not come from the user."""
        if text := text.strip():
            yield self.event("system" if kind == "user" and self.subagent else kind, key, text)

    def prompt(self, key: str, text: str) -> Iterator[Event]:
        """A prompt to an agent that deletes undone turns: whatever an earlier version had here was undone."""
        previous = self.last
        for event in self.say("user", key, text):
            if previous and previous != key:
                event.effect = Rollback(previous, keep=True)
            yield event

    def call(self, key: str, tool: str, call: str, arguments: object) -> Event:
        return self.event("tool_call", key, tool=tool, call=call, **tools.call_fields(tool, arguments, self.cwd))

    def own_command(self, key: str, command: str, output: str, exit_code: int | None) -> Iterator[Event]:
        """A shell command that the user ran."""
        yield self.event("tool_call", key, command, tool="!", call=key, action="run", command=command)
        yield self.event("tool_result", key, output, tool="!", call=key, ok=succeeded(exit_code))

    def eviction(self, calls: list[str]) -> Iterator[Event]:
        if calls:
            text = "Old tool results were cleared from the context"
            yield super().event("system", f"eviction:{calls[-1]}", text, effect=Eviction(tuple(calls)))

    def rewind(self, key: str, rollback: Rollback) -> Event:
        return self.event("system", f"rewind:{key}", "Rewound to an earlier point", effect=rollback)

    def passed(self, entry: str, key: str) -> None:
        """Add an entry to the trail, after its events."""
        self.trail.append((entry, key if self.last == key else ""))
        del self.trail[:-LONGEST_TRAIL]

    def position(self, entry: str) -> int | None:
        return next((n for n in reversed(range(len(self.trail))) if entry and self.trail[n][0] == entry), None)

    def keys_from(self, position: int | None) -> tuple[str, ...]:
        return () if position is None else tuple(key for _, key in self.trail[max(position, 0) :] if key)

    def latest_keys(self, count: int) -> tuple[str, ...]:
        return self.keys_from(0)[-count:] if count > 0 else ()

    def branch_from(self, entry: str, parent: str) -> Iterator[Event]:
        """In a tree of entries, one that hangs from an earlier entry, or from none, undoes those after that."""
        position = self.position(parent) if parent else -1
        if position is not None and (undone := self.keys_from(position + 1)):
            yield (rewind := self.rewind(entry, Rollback(undone[0])))
            self.passed("", rewind.key)


def succeeded(exit_code: int | None) -> bool | None:
    return None if exit_code is None else exit_code == 0
