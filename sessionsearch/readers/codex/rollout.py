"""Codex's rollout records, of all three generations, as events."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import field

from sessionsearch.masking import clean
from sessionsearch.model import Compaction, Event, Info, Kind, Rollback
from sessionsearch.readers.base import Inherited, Injected, Item, Parser, Unknown
from sessionsearch.readers.codex import messages, scripts, tools
from sessionsearch.readers.records import Record, decode, described, integer, mapping, objects, string, texts
from sessionsearch.readers.touched import paths

NAMED_TITLE = 4
SKIPPED = frozenset(
    "compaction compaction_summary compaction_trigger context_compaction ghost_snapshot image_generation_call"
    " inter_agent_communication inter_agent_communication_metadata realtime_item retained_context"
    " security_risk_score token_usage_record tool_search_call tool_search_output world_state".split()
)
MOST_RETAINED = 5000
RETAINED_BYTES = 20_000 * 4  # of user messages, where an old compaction does not list what it kept


class Message(NamedTuple):
    """Enough to know a message again in the history that a compaction keeps."""

    key: str
    checksum: int
    size: int


class Call(NamedTuple):
    tool: str
    origin: str
    """The call that its output belongs to: itself, or the one whose process it polls."""
    is_edit: bool = False
    ok: bool | None = None
    questions: dict[str, str] | None = None


def parent_thread(meta: Record) -> str:
    """The session that a subagent's thread belongs to; empty for a main thread."""
    source = mapping(meta, "source")
    if "subagent" not in source and string(meta, "thread_source") not in ("subagent", "guardian_review"):
        return ""
    spawn = mapping(source, "subagent", "thread_spawn")
    candidates = string(meta, "session_id"), string(meta, "parent_thread_id"), string(spawn, "parent_thread_id")
    return next((thread for thread in candidates if thread and thread != meta.get("id")), "")


class Rollout(Parser):
    thread: str = ""
    parent: str = ""
    ignored: bool = False
    first_ordinal: int = 0
    turns: list[Message] = field(default_factory=list)
    """The user turns that have not been rolled back."""
    replies: list[Message] = field(default_factory=list)
    """Those still in the context."""
    thoughts: set[int] = field(default_factory=set)
    """Checksums of the parts of the last reasoning item."""
    calls: dict[str, Call] = field(default_factory=dict)
    processes: dict[str, Call] = field(default_factory=dict)
    last_key: str = ""
    keys_at: str | None = None
    key_counts: dict[int, int] = field(default_factory=dict)

    def feed(self, record: Record) -> Iterator[Item]:
        ordinal = integer(record, "ordinal")
        if self.ignored or (ordinal is not None and ordinal < self.first_ordinal) or "record_type" in record:
            return
        self.set_time(record.get("timestamp"))
        kind, payload = string(record, "type"), mapping(record, "payload")
        if kind == "response_item":
            if not mapping(record, "metadata").get("compaction_output"):
                yield from self._item(payload)
        elif kind == "event_msg":
            yield from self._notification(payload)
        elif kind == "session_meta" or (not kind and "id" in record):
            yield from self._meta(payload or record)
        elif kind == "turn_context":
            self.cwd = string(payload, "cwd") or self.cwd
        elif kind == "compacted":
            yield self._compaction(payload)
        else:  # the first generation has no envelope
            yield from self._item(record)

    def _event(self, kind: Kind, text: str, **fields: Any) -> Event:
        """Records have no ids, and line numbers change in a migration, so keys come from time and content."""
        if self.keys_at != self.timestamp:
            self.keys_at, self.key_counts = self.timestamp, {}
        checksum = crc32(f"{self.timestamp}{kind}{fields.get('call')}{text[:200]}".encode())
        self.key_counts[checksum] = count = self.key_counts.get(checksum, 0) + 1
        self.last_key = f"{checksum:x}.{count}"
        return self.event(kind, self.last_key, text, **fields)

    def _meta(self, meta: Record) -> Iterator[Item]:
        is_first = not self.thread
        self.thread = self.thread or string(meta, "id")
        base = mapping(meta, "history_base")
        if (size := integer(base, "end_byte_offset")) and not self.last_key:
            now = self.timestamp
            yield Inherited(f"{string(base, 'thread_id')}.jsonl", size)
            self.timestamp = now
            if is_first and "_" in self.name and self.last_key:
                undo = Rollback(self.last_key, keep=True)
                yield self._event("system", "Reverted to an earlier turn", effect=undo)
        if string(meta, "id") != self.thread:
            if not self.parent:  # older forks name theirs only by this copy of its header
                self.parent = string(meta, "id")
                yield Info(parent=self.parent)
            return
        source = mapping(meta, "source")
        # Approval reviews quote their parent's history as if a user had typed it.
        roles = string(source, "subagent"), string(mapping(source, "subagent"), "other"), string(meta, "thread_source")
        self.ignored = "internal" in source or any(role.startswith("guardian") for role in roles)
        self.first_ordinal = integer(meta, "subagent_history_start_ordinal") or 0
        git = mapping(meta, "git")
        self.cwd, self.branch = string(meta, "cwd") or self.cwd, string(git, "branch") or self.branch
        self.parent = string(meta, "forked_from_id") or self.parent
        yield Info(remote=string(git, "repository_url"), parent=self.parent)

    def _item(self, item: Record) -> Iterator[Item]:
        kind = string(item, "type")
        if kind == "message":
            yield from self._message(item)
        elif kind == "reasoning":
            yield from self._reasoning(texts(item, "content") or texts(item, "summary"))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call", "web_search_call"):
            yield from self._call(kind, item)
        elif kind.endswith("_call_output"):
            yield self._output(item)
        elif kind == "agent_message":
            yield self._listed(self.turns, "system", messages.reply(item))
        elif kind not in SKIPPED:
            yield Unknown(kind)

    def _reasoning(self, parts: list[str]) -> Iterator[Event]:
        """Some models start each summary with the parts of the one before."""
        checksums = [crc32(part.encode()) for part in parts]
        new = [part for part, checksum in zip(parts, checksums, strict=True) if checksum not in self.thoughts]
        self.thoughts = set(checksums) or self.thoughts
        if text := "\n\n".join(new).strip():
            yield self._event("thinking", text)

    def _message(self, message: Record) -> Iterator[Item]:
        if message.get("role") == "assistant":
            if text := messages.reply(message):
                yield self._listed(self.replies, "assistant", text)
            return
        said, notices, injected = messages.sort_blocks(message)
        for text in injected:
            self.cwd = self.cwd or messages.working_directory(text)
            yield Injected(text)
        if said:
            self.thoughts = set()
            yield self._listed(self.turns, "system" if self.subagent else "user", said)
        for text in notices:
            yield self._event("system", text)

    def _listed(self, among: list[Message], kind: Kind, text: str) -> Event:
        event, data = self._event(kind, text), text.encode()
        among.append(Message(event.key, crc32(data), len(data)))
        return event

    def _call(self, kind: str, item: Record) -> Iterator[Event]:
        call, tool = string(item, "call_id", "id"), string(item, "name") or kind.removesuffix("_call")
        if (namespace := string(item, "namespace")).startswith("mcp__"):
            tool = f"{namespace.rstrip('_')}__{tool}"
        raw = string(item, "arguments", "input")
        arguments = mapping(item, "action") or (kind == "function_call" and decode(raw)) or {"input": raw}
        fields = tools.call_fields(tool, arguments, self.cwd)
        questions = {
            string(question, "id"): clean(string(question, "question"))
            for question in objects(arguments, "questions")
            if not question.get("isSecret")
        }
        if kind != "web_search_call":
            own = Call(tool, call, fields.get("action") == "edit", questions=questions or None)
            self.calls[call] = self.processes.pop(tools.polled_process(tool, arguments), own)
        if tool == "exec" and (steps := scripts.plan(raw)):
            yield self._event("tool_call", tool="update_plan", **tools.plan_fields(steps))
        yield self._event("tool_call", tool=tool, call=call, **fields)

    def _output(self, item: Record) -> Event:
        call_id = string(item, "call_id")
        call = self.calls.pop(call_id, None) or Call("", call_id)
        blocks = texts(item, "output") or [described(mapping(item, "output"))]
        if call.tool == "request_user_input":
            said = messages.answers(call.questions or {}, decode("".join(blocks)) or {})
            return self._event("user" if said else "tool_result", said, call=call_id)
        text, ok, process = tools.read_output(blocks, call.is_edit)
        if process:
            self.processes[process] = call
        return self._event("tool_result", text, tool=call.tool, call=call.origin, ok=ok if call.ok is None else call.ok)

    def _notification(self, payload: Record) -> Iterator[Item]:
        """Most repeat a response item. The rest have outcomes, rollbacks and titles."""
        item = mapping(payload, "item") if payload.get("type") == "item_completed" else payload
        kind = string(item, "type")
        if kind in ("exec_command_end", "CommandExecution") and (code := integer(item, "exit_code")) is not None:
            yield from self._outcome(item, code == 0, action="run", command=tools.command_of(item))
        elif kind in ("patch_apply_end", "FileChange"):
            changes = mapping(item, "changes")
            moved = filter(None, (string(mapping(changes, path), "move_path") for path in changes))
            ok = item.get("success") is True or item.get("status") == "completed"
            yield from self._outcome(item, ok, action="edit", files=paths([*changes, *moved], self.cwd))
        elif kind == "thread_rolled_back" and self.turns and (count := integer(item, "num_turns") or 0) > 0:
            undone, self.turns[-count:] = self.turns[-count:], []
            yield self._event("system", f"Rolled back {len(undone)} turn(s)", effect=Rollback(undone[0].key))
        elif kind == "thread_name_updated":
            yield Info(title=string(item, "thread_name"), title_rank=NAMED_TITLE)
        elif kind == "turn_aborted":
            yield self._event("system", f"Turn aborted: {string(item, 'reason')}")
        elif kind == "thread_goal_updated" and (goal := string(mapping(item, "goal"), "objective")):
            yield self.event("system", "goal", f"Goal: {goal}")

    def _outcome(self, item: Record, ok: bool, **fields: Any) -> Iterator[Event]:
        call = string(item, "call_id", "id")
        if call in self.calls:
            self.calls[call] = self.calls[call]._replace(ok=ok)
        else:  # it ran inside a script, or ended after its call had returned
            yield self._event("tool_result", "", call=call, ok=ok, **fields)

    def _compaction(self, payload: Record) -> Event:
        if isinstance(payload.get("replacement_history"), list):
            history = objects(payload, "replacement_history")
            said = [messages.sort_blocks(item).said for item in history]
            replied = [messages.reply(item) for item in history if item.get("role") != "user"]
            turns, self.replies = _newest_with(said + replied, self.turns), _newest_with(replied, self.replies)
        else:
            sizes = accumulate(turn.size for turn in reversed(self.turns[-MOST_RETAINED:]))
            fitting = takewhile(lambda size: size <= RETAINED_BYTES, sizes)
            turns, self.replies = [turn for turn, _ in zip(reversed(self.turns), fitting, strict=False)], []
        kept = tuple(message.key for message in (*turns, *self.replies))
        return self._event("summary", messages.summary(string(payload, "message")), effect=Compaction(kept=kept))


def _newest_with(retained: list[str], candidates: list[Message]) -> list[Message]:
    """The messages that have these texts. Of equal ones, a compaction keeps the newest."""
    wanted = Counter(crc32(text.encode()) for text in retained if text)
    found = []
    for message in reversed(candidates[-MOST_RETAINED:]):
        if wanted.get(message.checksum):
            wanted[message.checksum] -= 1
            found.append(message)
    return found[::-1]
