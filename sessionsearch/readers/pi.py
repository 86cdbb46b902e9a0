"""pi: a tree of entries in one file per session."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from zlib import crc32

from sessionsearch.model import Compaction, Info
from sessionsearch.readers.base import Identity, Injected, Item, Parser, Reader, Unknown, folder_from
from sessionsearch.readers.conversation import Conversation
from sessionsearch.readers.records import UUID, Record, integer, mapping, objects, string, texts

BOOKKEEPING = frozenset({"custom", "label", "model_change", "thinking_level_change"})
SKILL = re.compile(r'<skill name="([^"]*)"[^>]*>.*?</skill>\s*', re.DOTALL)


class PiReader(Reader):
    agent = "pi"
    top_folders = ("sessions",)
    layout = re.compile(rf"/sessions/--[^/]*--/[^/]*_(?P<id>{UUID.pattern})\.jsonl$")

    def home(self) -> Path:
        return folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent")

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        header = next((record for record in head if record.get("type") == "session" and "cwd" in record), {})
        session = string(header, "id")
        return Identity(session, f"{session}.jsonl", cwd=string(header, "cwd")) if session else None

    def guess(self, path: Path) -> Identity | None:
        return Identity(match["id"], f"{match['id']}.jsonl") if (match := self.match(path)) else None

    def parser(self, name: str) -> type[Parser]:
        return Entries

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["pi", "--session", str(self.home() / location) if "/" in location else session_id]


class Entries(Conversation):
    entries: int = 0

    def feed(self, record: Record) -> Iterator[Item]:
        kind, entry = string(record, "type"), string(record, "id")
        self.set_time(record.get("timestamp"))
        key = _key(record) if "timestamp" in record else entry or str(self.entries)
        if "parentId" in record:
            yield from self.branch_from(entry, string(record, "parentId"))
        yield from self._entry(key, kind, record)
        self.passed(entry, key)
        self.entries += 1

    def _entry(self, key: str, kind: str, record: Record) -> Iterator[Item]:
        if kind == "message":
            yield from self._message(key, mapping(record, "message"))
        elif kind == "session":
            self.cwd = string(record, "cwd")
            if parents := UUID.findall(string(record, "parentSession", "branchedFrom")):
                yield Info(parent=parents[-1])
        elif kind == "compaction":
            compaction = Compaction(kept=self._kept(record), tokens_before=integer(record, "tokensBefore"))
            yield self.event("summary", key, string(record, "summary"), effect=compaction)
        elif kind == "branch_summary":
            yield from self.say("system", key, string(record, "summary"))
        elif kind == "session_info":
            yield Info(title=string(record, "name"), title_rank=1)
        elif kind == "custom_message":
            yield Injected("\n".join(texts(record, "content")))
        elif kind not in BOOKKEEPING:
            yield Unknown(kind)

    def _kept(self, compaction: Record) -> tuple[str, ...]:
        if (index := integer(compaction, "firstKeptEntryIndex")) is not None:
            return self.keys_from(len(self.trail) - (self.entries - index))
        if tail := objects(compaction, "retainedTail"):
            return self.latest_keys(len(tail))
        return self.keys_from(self.position(string(compaction, "firstKeptEntryId")))

    def _message(self, key: str, message: Record) -> Iterator[Item]:
        role, text = string(message, "role"), "\n\n".join(texts(message, "content"))
        if role == "user":
            skill = SKILL.match(text)
            yield from self.say("user", key, f"/skill:{skill[1]} {text[skill.end() :]}" if skill else text)
        elif role == "assistant":
            for block in objects(message, "content") or [{"text": text}]:
                if block.get("type") == "toolCall":
                    yield self.call(key, string(block, "name"), string(block, "id"), block.get("arguments"))
                else:
                    yield from self.say("thinking", key, string(block, "thinking"))
                    yield from self.say("assistant", key, string(block, "text"))
            yield from self.say("system", key, string(message, "errorMessage"))
        elif role == "toolResult":
            tool, call = string(message, "toolName"), string(message, "toolCallId")
            yield self.event("tool_result", key, text, tool=tool, call=call, ok=not message.get("isError"))
        elif role == "bashExecution":
            command, output = string(message, "command"), string(message, "output")
            yield from self.own_command(key, command, output, integer(message, "exitCode"))
        else:
            yield Injected(text)


def _key(entry: Record) -> str:
    """Not its id: pi gives the entries of an old file new ones when it loads it."""
    message = mapping(entry, "message")
    traits = string(entry, "timestamp"), string(entry, "type"), string(message, "toolCallId", "role")
    return f"{crc32(' '.join(traits).encode()):08x}"
