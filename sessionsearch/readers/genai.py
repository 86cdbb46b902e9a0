"""Messages made of the Gemini API's parts, which both Gemini CLI and Qwen Code record."""

import re
from collections.abc import Iterator
from zlib import crc32

from msgspec import field

from sessionsearch.model import Event
from sessionsearch.readers import tools
from sessionsearch.readers.conversation import Conversation
from sessionsearch.readers.records import Record, described, mapping, string

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
MASKED = "<tool_output_masked>"
SHELL_FIELD = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
SHELL_PREAMBLE = re.compile(r"\A(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)


class Parts(Conversation):
    keys: dict[str, str] = field(default_factory=dict)
    """The key under which each of the `marks` was first read, for what is still in the context."""

    def reply(self, key: str, parts: list[Record]) -> Iterator[Event]:
        yield from self.say("thinking", key, text_of(parts, thought=True))
        yield from self.say("assistant", key, text_of(parts))
        yield from self.calls(key, parts)

    def calls(self, key: str, parts: list[Record]) -> Iterator[Event]:
        for call in (mapping(part, "functionCall") for part in parts if "functionCall" in part):
            yield self.call(key, string(call, "name"), string(call, "id"), call.get("args"))

    def result(self, key: str, response: Record, status: str) -> Event:
        tool, outcome = string(response, "name"), mapping(response, "response")
        text = string(outcome, "output", "error") or described(outcome)
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        ok: bool | None = "error" not in outcome and status not in ("error", "cancelled")
        if ok and tool in tools.SHELLS:
            text, ok = _shell_output(text)
        return self.event("tool_result", key, text, tool=tool, call=string(response, "id"), ok=ok)

    def remember(self, key: str, parts: list[Record]) -> None:
        self.keys |= dict.fromkeys(marks(parts), key)

    def originals(self, parts: list[Record]) -> list[str]:
        """The keys of the messages that these parts repeat. A compaction copies its tail without ids."""
        return [self.keys[mark] for mark in marks(parts) if mark in self.keys]

    def keep_only(self, kept: list[str]) -> None:
        surviving = set(kept)
        self.keys = {mark: key for mark, key in self.keys.items() if key in surviving}


def parts_of(content: object) -> list[Record]:
    """Content is a string, a part, or a list of either."""
    items = content if isinstance(content, list) else [content]
    return [item if isinstance(item, dict) else {"text": item} for item in items if isinstance(item, dict | str)]


def text_of(parts: list[Record], thought: bool = False) -> str:
    return "".join(string(part, "text") for part in parts if bool(part.get("thought")) == thought).strip()


def responses(parts: list[Record]) -> list[Record]:
    return [mapping(part, "functionResponse") for part in parts if "functionResponse" in part]


def marks(parts: list[Record]) -> Iterator[str]:
    """What a message can be known by, without its text."""
    if text := text_of(parts):
        yield f"{crc32(text.encode()):08x}"
    for part in parts:
        for kind, prefix in (("functionCall", ">"), ("functionResponse", "<")):
            if call := string(mapping(part, kind), "id"):
                yield prefix + call


def _shell_output(report: str) -> tuple[str, bool | None]:
    """The status says only that the shell started. How the command went is in the last lines of the report."""
    if not (preamble := SHELL_PREAMBLE.match(report)):
        return report, None
    lines = report[preamble.end() :].split("\n")
    fields: dict[str, str] = {}
    while lines and (last := SHELL_FIELD.fullmatch(lines[-1])) and last[1] not in fields:
        fields[last[1]] = last[2]
        lines.pop()
    names = ("Error", "Exit Code", "Signal")
    failures = [f"{name}: {fields[name]}" for name in names if fields.get(name, "0") not in ("0", "(none)")]
    return "\n".join(lines + failures), not failures
