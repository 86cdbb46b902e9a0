"""Gemini CLI's messages, as events. Every message ever recorded counts, even if a later operation removes it."""

from collections.abc import Iterator

from msgspec import Struct

from sessionsearch.masking import clean
from sessionsearch.model import Compaction, Event, Info, Rollback
from sessionsearch.readers import genai
from sessionsearch.readers.base import Injected, Item, Unknown
from sessionsearch.readers.records import Record, mapping, objects, string

INJECTED = ("<session_context>", "<hook_context>")
NOTICES = ("System: ", "[The previous response was interrupted")
REFERENCED_FILES = "--- Content from referenced files ---"


class Snapshot(Struct):
    """What looks like a summary. It is one if an acknowledgement follows, and then copies of what is kept."""

    key: str
    text: str
    kept: list[str]
    is_acknowledged: bool = False


class Log(genai.Parts):
    """The JSON Lines form: messages, and operations on earlier ones."""

    snapshot: Snapshot | None = None
    is_compacted: bool = False

    def feed(self, record: Record) -> Iterator[Item]:
        if "$rewindTo" in record:
            yield from self._settle()
            yield from self._rewind(string(record, "$rewindTo"))
        elif patch := mapping(record, "$patch"):
            yield from self._settle()
            for update in (patch, *objects(patch, "updates")):
                yield from self._results(update, _parts(update))
        elif "id" in record:
            yield from self._message(record, [])
        elif "$set" in record or "sessionId" in record:
            yield from self._metadata(mapping(record, "$set") or record)
        else:
            yield Unknown(next(iter(record), ""))

    def _metadata(self, metadata: Record) -> Iterator[Item]:
        if title := string(metadata, "summary"):
            yield Info(title=title, title_rank=1)
        messages = objects(metadata, "messages")
        ids = [string(message, "id") for message in messages]
        for id, message in zip(ids, messages, strict=True):
            if id in self.keys and not self.snapshot:
                yield from self._results(message, _parts(message))
            else:
                yield from self._message(message, ids)
        if messages:
            yield from self._settle()

    def _message(self, message: Record, history: list[str]) -> Iterator[Item]:
        """`history` has the ids of all messages, where they came as one list."""
        id, parts = string(message, "id", "timestamp"), _parts(message)
        if self.snapshot:
            if self._joins(self.snapshot, id, parts):
                return
            yield from self._settle()
        is_new = id not in self.keys
        key = self.keys.setdefault(id, id)
        self.set_time(message.get("timestamp"))
        kind, text = string(message, "type"), genai.text_of(parts)
        if kind == "user" and "<state_snapshot>" in text and is_new:
            self.snapshot = Snapshot(key, clean(text), list(history))
            return
        yield from self._content(key, kind, message, parts)
        self.remember(key, [part for part in parts if "functionResponse" not in part])
        yield from self._results(message, parts)
        if is_new:
            self.passed(id, key)

    def _content(self, key: str, kind: str, message: Record, parts: list[Record]) -> Iterator[Item]:
        text = genai.text_of(parts)
        if kind in ("info", "warning", "error") or text.startswith(NOTICES):
            yield from self.say("system", key, text)
        elif kind == "gemini":
            for thought in objects(message, "thoughts"):
                yield from self.say("thinking", key, f"{string(thought, 'subject')}\n{string(thought, 'description')}")
            yield from self.reply(key, parts)
        elif kind != "user":
            yield Unknown(kind)
        elif not genai.responses(parts):
            injected = [part for part in parts if string(part, "text").lstrip().startswith(INJECTED)]
            yield from (Injected(string(part, "text")) for part in injected)
            typed = genai.parts_of(message.get("displayContent")) or [part for part in parts if part not in injected]
            yield from self._prompt(key, genai.text_of(typed).partition(REFERENCED_FILES)[0])

    def _prompt(self, key: str, text: str) -> Iterator[Event]:
        return self.say("user", key, text)

    def _results(self, message: Record, parts: list[Record]) -> Iterator[Event]:
        """A result is recorded with its call, again in the next message, and again when it is masked."""
        statuses = {string(call, "id"): string(call, "status") for call in objects(message, "toolCalls")}
        masked = []
        for response in genai.responses(parts):
            call = string(response, "id")
            if f"<{call}" not in self.keys:
                key = self.keys[f"<{call}"] = self.keys.get(f">{call}", string(message, "id"))
                yield self.result(key, response, statuses.get(call, ""))
            if string(mapping(response, "response"), "output").startswith(genai.MASKED):
                masked.append(call)
        yield from self.eviction(masked)

    def _joins(self, snapshot: Snapshot, id: str, parts: list[Record]) -> bool:
        if not snapshot.is_acknowledged:
            snapshot.is_acknowledged = genai.text_of(parts) == genai.ACKNOWLEDGEMENT
            originals = [snapshot.key] if snapshot.is_acknowledged else []
        else:
            originals = [self.keys[id]] if id in self.keys else self.originals(parts)
        if originals:
            self.keys[id] = originals[0]
            snapshot.kept += originals
        return bool(originals)

    def _settle(self) -> Iterator[Event]:
        snapshot, self.snapshot = self.snapshot, None
        if snapshot and snapshot.is_acknowledged:
            self.keep_only(snapshot.kept)
            self.is_compacted, self.trail = True, []
            yield self.event("summary", snapshot.key, snapshot.text, effect=Compaction(kept=tuple(snapshot.kept)))
        elif snapshot:
            yield from self._prompt(snapshot.key, snapshot.text)
            self.passed(snapshot.key, snapshot.key)

    def _rewind(self, id: str) -> Iterator[Event]:
        position = self.position(id) or 0  # an unknown id removes everything
        if undone := self.keys_from(position):
            yield self.rewind(undone[0], Rollback(undone[0]))
        del self.trail[position:]


class Document(Log):
    """The older form: one object, written anew after each change."""

    form = "document"

    def _prompt(self, key: str, text: str) -> Iterator[Event]:
        # After a compaction, the kept tail is in another order here than in the index.
        return self.say("user", key, text) if self.is_compacted else self.prompt(key, text)


def _parts(message: Record) -> list[Record]:
    """Its content, with `toolCalls` as the parts that they stand for."""
    parts = genai.parts_of(message.get("content"))
    for call in objects(message, "toolCalls"):
        results = genai.responses(genai.parts_of(call.get("result")))
        parts.append({"functionCall": call})
        parts += [{"functionResponse": {"id": call.get("id"), **result}} for result in results]
    return parts
