"""Cursor's agent transcripts, which have no ids, no tool results and few times."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sessionsearch.readers import folders
from sessionsearch.readers.base import Identity, Injected, Item, Parser, Reader, Unknown, folder_from
from sessionsearch.readers.conversation import Conversation
from sessionsearch.readers.markup import element, is_markup
from sessionsearch.readers.records import UUID, Record, mapping, objects, string, texts

PROSE_TIME = re.compile(r"(\w{3})\w* (\d+, \d{4}, \d+:\d\d [AP]M) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)")
SPEAKER = re.compile(r"^(user|assistant):$", re.MULTILINE)
MARKED_BLOCK = re.compile(r"^\[(Thinking|Tool call|Tool result)\] ?(.*(?:\n  .*)*)", re.MULTILINE)


class CursorReader(Reader):
    agent = "cursor"
    top_folders = ("projects",)
    layout = re.compile(
        r"/projects/(?P<slug>[^/]+)/agent-transcripts/(?:(?P<parent>[^/]+)/subagents/|[^/]+/)?[^/]+\.(?:jsonl|txt)$"
    )

    def home(self) -> Path:
        return folder_from("CURSOR_DATA_DIR", "~/.cursor")

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        turns = [record for record in head if "role" in record and "type" not in record]
        if not any(objects(mapping(turn, "message"), "content") for turn in turns):
            return None
        return self._identity(path, head, ".jsonl")

    def guess(self, path: Path) -> Identity | None:
        return self._identity(path, [], path.suffix) if self.match(path) and UUID.fullmatch(path.stem) else None

    def _identity(self, path: Path, head: Sequence[Record], suffix: str) -> Identity:
        name = path.stem + suffix
        if not (match := self.match(path)):
            return Identity(path.stem, name)
        slug = _slug(match["slug"])
        cwd = next((folder for folder in folders.mentioned(head) if _slug(folder) == slug), "")
        cwd = cwd or _find(Path(path.anchor), slug)
        return Identity(match["parent"] or path.stem, name, path.stem if match["parent"] else "", cwd)

    def parser(self, name: str) -> type[Parser]:
        return PlainTurns if name.endswith(".txt") else Turns

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["cursor-agent", "--resume", session_id]


def _slug(path: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", path.lower()))


def _find(folder: Path, slug: str) -> str:
    """The folder on this machine that has this slug."""
    reached = _slug(str(folder))
    if reached == slug:
        return str(folder)
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            further = _slug(str(child))
            if further != reached and f"{slug}-".startswith(f"{further}-") and (found := _find(child, slug)):
                return found
    return ""


class Turns(Conversation):
    undated: bool = True
    turns: int = 0

    def feed(self, record: Record) -> Iterator[Item]:
        role, message = string(record, "role"), mapping(record, "message")
        if role not in ("user", "assistant"):
            if record.get("type") != "turn_ended":
                yield Unknown(string(record, "type", "role"))
            return
        self.turns += 1
        key = str(self.turns)
        if role == "user":
            yield from self._user(key, "\n\n".join(texts(message, "content")))
            return
        for number, block in enumerate(objects(message, "content")):
            if block.get("type") == "tool_use":
                yield self.call(key, string(block, "name"), f"{key}.{number}", block.get("input"))
            else:
                yield from self.say("thinking", key, string(block, "thinking"))
                yield from self.say("assistant", key, string(block, "text").rstrip().removesuffix("[REDACTED]"))

    def _user(self, key: str, text: str) -> Iterator[Item]:
        if time := PROSE_TIME.search(element(text, "timestamp")):
            month, rest, sign, hours, minutes = time.groups("0")
            with suppress(ValueError):
                written = f"{month} {rest} {'-' if sign == '-' else '+'}{hours:0>2}{minutes:0>2}"
                self.set_time(datetime.strptime(written, "%b %d, %Y, %I:%M %p %z").isoformat())
                self.undated = False
        if query := element(text, "user_query"):
            yield from self.say("user", key, query)
        else:
            yield from [Injected(text)] if is_markup(text) else self.say("user", key, text)


class PlainTurns(Turns):
    """The older form, in which lines such as `user:` and `[Tool call] Shell` start the parts."""

    form = "text"

    def feed(self, record: Record) -> Iterator[Item]:
        _, *parts = SPEAKER.split(string(record, "text").replace("\r\n", "\n"))
        for role, text in zip(parts[::2], parts[1::2], strict=True):
            blocks = list(_blocks(text)) if role == "assistant" else [{"text": text}]
            yield from super().feed({"role": role, "message": {"content": blocks}})


def _blocks(reply: str) -> Iterator[Record]:
    parts = MARKED_BLOCK.split(reply)
    yield {"text": parts[0]}
    for mark, body, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if mark == "Tool call":
            tool, *lines = body.split("\n  ")
            arguments = re.split(r"^(\w+): ", "\n".join(lines), flags=re.MULTILINE)
            values = map(str.strip, arguments[2::2])
            yield {"type": "tool_use", "name": tool, "input": dict(zip(arguments[1::2], values, strict=True))}
        elif mark == "Thinking":
            yield {"thinking": body}
        yield {"text": after}
