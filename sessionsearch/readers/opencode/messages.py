"""OpenCode's messages, as events: those of 1.x, whose text is in parts, and those of 2.x."""

import re
from collections.abc import Iterator

from msgspec import field

from sessionsearch.model import Compaction, Event, Info
from sessionsearch.readers.base import Injected, Item, Unknown
from sessionsearch.readers.conversation import Conversation
from sessionsearch.readers.records import Record, integer, mapping, objects, string, texts

PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d")
INJECTED = frozenset({"synthetic", "system", "skill"})
BOOKKEEPING = frozenset({"agent-switched", "model-switched", "idle"})
QUOTED_MESSAGE = re.compile(r"(?:\A|\n\n)\[(?:User|Shell|Assistant(?: reasoning| tool call)?)\]: ")


def is_unfinished(message: Record) -> bool:
    if string(message, "role", "type") == "assistant":
        return "completed" not in mapping(message, "time") and "error" not in message
    return message.get("status") == "running"


class Messages(Conversation):
    requested: Compaction | None = None
    """A 1.x compaction whose summary has not come yet."""
    evicted: list[str] = field(default_factory=list)
    """The latest run of calls whose results were cleared. The newest results never are, so it always ends."""

    def feed(self, record: Record) -> Iterator[Item]:
        message = mapping(record, "info") or record
        key, kind = string(message, "id"), string(message, "role", "type")
        self.set_time(mapping(message, "time").get("created"))
        if "directory" in message and not kind:
            yield from self._session(message)
            return
        parts = objects(record, "parts") or objects(message, "content")
        if kind == "user":
            yield from self._user(key, parts or [{"type": "text", "text": string(message, "text")}])
        elif kind == "assistant":
            yield from self._assistant(key, message, parts)
        else:
            yield from self._other(key, kind, message)
        self.passed(key, key)

    def _session(self, info: Record) -> Iterator[Info]:
        self.cwd, title = string(info, "directory"), string(info, "title")
        yield Info(
            title="" if PLACEHOLDER_TITLE.match(title) else title, title_rank=1, parent=string(info, "forkedFrom")
        )

    def _user(self, key: str, parts: list[Record]) -> Iterator[Item]:
        typed = []
        for part in parts:
            if part.get("type") == "compaction":
                kept = self.keys_from(self.position(string(part, "tail_start_id")))
                self.requested = Compaction("auto" if part.get("auto") else "manual", kept)
            elif part.get("synthetic") or part.get("ignored"):
                yield Injected(string(part, "text"))
            elif text := string(part, "text", "prompt"):
                typed.append(text)
        yield from self.prompt(key, "\n\n".join(typed))

    def _assistant(self, key: str, message: Record, parts: list[Record]) -> Iterator[Item]:
        error, is_final = mapping(message, "error"), not is_unfinished(message)
        if message.get("summary") is True:
            if is_final and not error:
                summary = "\n\n".join(string(part, "text") for part in parts if part.get("type") == "text").strip()
                yield self.event("summary", key, summary, effect=self.requested or Compaction())
            return
        for part in parts:
            if part.get("type") == "tool":
                yield from self._tool(key, part)
            elif part.get("type") in ("text", "reasoning") and (is_final or "end" in mapping(part, "time")):
                yield from self.say("assistant" if part["type"] == "text" else "thinking", key, string(part, "text"))
        yield from self.say("system", key, string(mapping(error, "data") or error, "message"))

    def _tool(self, key: str, part: Record) -> Iterator[Event]:
        tool, call, state = string(part, "tool", "name"), string(part, "callID", "id"), mapping(part, "state")
        status = string(state, "status")
        if "compacted" in mapping(state, "time"):
            self.evicted.append(call)
        else:
            yield from self.eviction(self.evicted)
            self.evicted = []
        if status in ("pending", "streaming"):  # its arguments have not all come
            return
        yield self.call(key, tool, call, state.get("input"))
        if status in ("completed", "error"):
            outputs = [string(state, "output", "error"), *texts(state, "content")]
            text = "\n".join(filter(None, [*outputs, string(mapping(state, "error"), "message")]))
            ok = status == "completed" and mapping(state, "metadata").get("exit", 0) == 0
            yield self.event("tool_result", key, text, tool=tool, call=call, ok=ok)

    def _other(self, key: str, kind: str, message: Record) -> Iterator[Item]:
        if kind == "shell":
            if not is_unfinished(message):
                output = string(mapping(message, "output") or message, "output")
                yield from self.own_command(key, string(message, "command"), output, integer(message, "exit"))
        elif kind == "compaction":
            if message.get("status", "completed") == "completed":
                tail = len(QUOTED_MESSAGE.findall(string(message, "recent")))  # it is kept as text, without ids
                compaction = Compaction(string(message, "reason"), self.latest_keys(tail))
                yield self.event("summary", key, string(message, "summary"), effect=compaction)
        elif kind == "location-switched":
            self.cwd = string(mapping(message, "location"), "directory") or self.cwd
        elif kind in INJECTED:
            yield Injected(string(message, "text"))
        elif kind not in BOOKKEEPING:
            yield Unknown(kind)


class Export(Messages):
    """What `opencode export` prints."""

    form = "document"

    def feed(self, record: Record) -> Iterator[Item]:
        for line in (record, *objects(record, "messages")):
            yield from super().feed(line)
