"""Claude Code's transcript records, as events."""

import re
from collections.abc import Iterator
from zlib import crc32

from msgspec import field

from sessionsearch.masking import clean
from sessionsearch.model import Compaction, Event, Eviction, Info, Rollback, Step
from sessionsearch.readers.base import Injected, Item, Parser, Unknown
from sessionsearch.readers.claude import prompts, tools
from sessionsearch.readers.claude.queue import Queue
from sessionsearch.readers.markup import element
from sessionsearch.readers.records import Record, described, integer, mapping, objects, string, strings, texts, utc

CHAIN = frozenset({"user", "assistant", "system", "attachment", "progress"})
CUSTOM_TITLE = 5
TITLES = {
    "custom-title": ("customTitle", CUSTOM_TITLE),
    "ai-title": ("aiTitle", 4),
    "agent-name": ("agentName", 3),
    "last-prompt": ("lastPrompt", 2),
}
BOOKKEEPING = frozenset(
    "agent-color agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch"
    " attribution-snapshot bridge-session call-started content-replacement cost-state file-history-delta"
    " file-history-snapshot mode permission-mode pr-link prompt_snapshot queue-operation relocated summary tag"
    " tools-used worktree-state".split()
)
SPILL_PATH = re.compile(r"Full output saved to: (.+)")
RECENT_RECORDS = 200


class Transcript(Parser):
    recent: list[str] = field(default_factory=list)
    """The uuids of the latest messages, to resolve the ends of a preserved segment."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The key of each event that does not go by its record's uuid."""
    prompts: set[str] = field(default_factory=set)
    prompt_after: dict[str, str] = field(default_factory=dict)
    """The latest human prompt under each parent."""
    queue: Queue = field(default_factory=Queue)
    calls: dict[str, str] = field(default_factory=dict)
    """The tool of each call that awaits its result."""
    leaf_titles: dict[str, str] = field(default_factory=dict)
    reply: str = ""
    reply_blocks: set[int] = field(default_factory=set)
    boundary: tuple[str, Compaction] | None = None
    """A compaction whose summary has not come yet."""
    records: int = 0

    def feed(self, record: Record) -> Iterator[Item]:
        self.records += 1
        kind = string(record, "type")
        if kind not in CHAIN:
            yield from self._bookkeeping(kind, record)
            return
        if kind == "progress":
            return
        self.set_time(record.get("timestamp"))
        self.cwd, self.branch = string(record, "cwd") or self.cwd, string(record, "gitBranch") or self.branch
        key = string(record, "uuid") or string(record, "timestamp") or str(self.records)
        if key in self.leaf_titles:
            yield Info(title=self.leaf_titles.pop(key), title_rank=1)
        if parent := string(mapping(record, "forkedFrom"), "sessionId"):
            yield Info(parent=parent)
        inline = record.get("isSidechain") is True and not self.subagent
        if not inline:
            self.recent.append(key)
            del self.recent[:-RECENT_RECORDS]
        handler = {"user": self._user, "assistant": self._assistant, "system": self._system}.get(kind, self._attachment)
        for item in handler(key, record):
            if inline and isinstance(item, Event):
                item.subagent = string(record, "agentId") or "sidechain"
            yield item

    def _bookkeeping(self, kind: str, record: Record) -> Iterator[Item]:
        if kind in TITLES:
            name, rank = TITLES[kind]
            yield Info(title=string(record, name), title_rank=rank)
        elif kind == "summary":  # a title, perhaps of another file's conversation
            leaf, title = string(record, "leafUuid"), string(record, "summary")
            if leaf in self.recent:
                yield Info(title=title, title_rank=1)
            else:
                self.leaf_titles[leaf] = clean(title)
        elif kind == "pr-link" and (url := clean(string(record, "prUrl"))):
            yield self.event("system", url, f"Pull request {url}", action="pull_request")
        elif kind == "queue-operation":
            yield from self._queued(record)
        elif kind == "relocated":
            self.cwd = string(record, "relocatedCwd") or self.cwd
        elif kind not in BOOKKEEPING:
            yield Unknown(kind)

    def _queued(self, operation: Record) -> Iterator[Item]:
        key = f"queued:{utc(operation.get('timestamp'))}"
        if text := self.queue.apply(key, operation):
            self.set_time(operation.get("timestamp"))
            self.recent.append(key)
            yield from self._said(key, text, by_human=True)

    def _user(self, key: str, record: Record) -> Iterator[Item]:
        message = mapping(record, "message")
        text = "\n\n".join(texts(message, "content"))
        if record.get("isCompactSummary") or (self.boundary and text.startswith(prompts.SUMMARY_PREAMBLE)):
            yield self._compaction(key, prompts.bare_summary(text))
            return
        results = [block for block in objects(message, "content") if block.get("type") == "tool_result"]
        for block in results:
            yield from self._result(key, block, mapping(record, "toolUseResult"))
        if record.get("isMeta"):
            yield Injected(text)
            return
        for item in self._said(key, text, prompts.is_from_human(record) and not record.get("isSidechain")):
            if isinstance(item, Event) and item.kind == "user" and not results:
                if self.boundary and not prompts.is_made_of(prompts.COMMAND, text, by_human=False):
                    yield self._compaction(key, "")
                self.queue.note_prompt()
                yield from self._rewind(key, string(record, "parentUuid"))
            yield item

    def _said(self, key: str, text: str, by_human: bool) -> Iterator[Item]:
        text, injected = prompts.strip_injected(text)
        yield from map(Injected, injected)
        if not text or text.startswith(prompts.CAVEAT) or prompts.is_made_of(prompts.CONTROL, text, by_human):
            yield Injected(text)
        elif prompts.is_made_of(prompts.COMMAND, text, by_human):
            arguments = element(text, "command-args")
            command = f"{element(text, 'command-name')} {arguments}".strip()
            yield self.event("user" if arguments and by_human else "system", key, command)
        elif prompts.is_made_of(("bash-input",), text, by_human):
            command = element(text, "bash-input")
            yield self.event("tool_call", key, command, tool="!", action="run", command=command)
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            yield self.event("tool_result", key, prompts.untagged(text), tool="!")
        elif text.startswith("<task-notification>"):
            parts = element(text, "summary"), element(text, "result"), text.partition("</task-notification>")[2].strip()
            report = "\n".join(filter(None, parts))
            yield self.event("tool_result", key, report or text, tool="background task")
        elif text.startswith(prompts.NOTICES):
            if notice := prompts.HOOK_ECHO.sub("", prompts.untagged(text)).strip():
                yield self.event("system", key, notice)
        else:
            yield self.event("user" if by_human and not self.subagent else "system", key, text)

    def _rewind(self, key: str, parent: str) -> Iterator[Event]:
        """A prompt that has the same parent as an earlier one replaces it. Other siblings are parallel work."""
        if key in self.prompts:
            return
        self.prompts.add(key)
        if parent and (replaced := self.prompt_after.get(parent)):
            yield self.event("system", f"rewind:{key}", "Rewound to an earlier prompt", effect=Rollback(replaced))
        self.prompt_after[parent] = key

    def _result(self, key: str, block: Record, outcome: Record) -> Iterator[Item]:
        call = string(block, "tool_use_id")
        tool = self.calls.pop(call, "")
        text, injected = prompts.strip_injected("\n".join(texts(block, "content")), ("system-reminder",))
        yield from map(Injected, injected)
        result = self.event("tool_result", key, prompts.untagged(text), tool=tool, call=call)
        result.ok = not block.get("is_error") and not outcome.get("interrupted")
        if outcome.get("backgroundTaskId"):
            result.ok = None
        said = ""
        if block.get("is_error") and text.startswith(prompts.REJECTION):
            result.text, said = "The user rejected this call.", prompts.rejection_feedback(text)
        elif tool == "AskUserQuestion" and (said := prompts.answers(outcome)):
            result.text = ""
        elif tool == "ExitPlanMode" and result.ok:
            result.text = "The user approved the plan."
        elif tool == "TaskCreate" and (task := mapping(outcome, "task")):
            subject = string(task, "subject") or text.partition(": ")[2]
            result.action, result.steps = "task", (Step(subject, "pending", tools.task_id(task, "id")),)
        elif text.startswith("<persisted-output>") and (saved := SPILL_PATH.search(text)):
            result.key = self.aliases[key] = "tool-results/" + clean(re.split(r"[/\\]", saved[1].strip())[-1])
        yield result
        if said:
            yield self.event("user", key, said, call=call)

    def _assistant(self, key: str, record: Record) -> Iterator[Item]:
        if self.boundary and not record.get("isSidechain"):
            yield self._compaction(key, "")
        message = mapping(record, "message")
        local = record.get("isApiErrorMessage") or message.get("model") == "<synthetic>"
        if (reply := string(message, "id") or key) != self.reply:
            self.reply, self.reply_blocks = reply, set()
        for block in objects(message, "content") or [{"text": string(message, "content")}]:
            if block.get("type") in ("tool_use", "server_tool_use"):
                if self._is_new(string(block, "id") or described(block)):
                    yield from self._call(key, block)
            elif (text := string(block, "text", "thinking").strip()) and self._is_new(text):
                yield self.event("system" if local else "thinking" if "thinking" in block else "assistant", key, text)

    def _is_new(self, block: str) -> bool:
        """Some versions repeat a reply's earlier blocks in each of its records."""
        checksum = crc32(block.encode())
        is_new = checksum not in self.reply_blocks
        self.reply_blocks.add(checksum)
        return is_new

    def _call(self, key: str, block: Record) -> Iterator[Event]:
        tool, call, arguments = string(block, "name"), string(block, "id"), mapping(block, "input")
        self.calls[call] = tool
        if tool == "ExitPlanMode" and (plan := string(arguments, "plan")):
            yield self.event("assistant", key, plan, tool=tool, call=call)
        else:
            yield self.event("tool_call", key, tool=tool, call=call, **tools.call_fields(tool, arguments))

    def _system(self, key: str, record: Record) -> Iterator[Item]:
        subtype, text = string(record, "subtype"), string(record, "content")
        if subtype == "compact_boundary":
            details = mapping(record, "compactMetadata")
            kept = self._preserved(details)
            kept += tuple(self.aliases[uuid] for uuid in kept if uuid in self.aliases)
            self.boundary = key, Compaction(clean(string(details, "trigger")), kept, integer(details, "preTokens"))
        elif subtype == "microcompact_boundary":
            calls = tuple(strings(mapping(record, "microcompactMetadata"), "compactedToolIds"))
            yield self.event("system", key, "Old tool results were cleared from the context", effect=Eviction(calls))
        elif subtype == "away_summary":
            yield self.event("system", key, text.removesuffix("(disable recaps in /config)").strip(), action="recap")
        elif subtype == "local_command":
            yield from self._said(key, text, by_human=text.startswith("<command-"))
        elif subtype and text:  # those without a subtype echo hooks
            yield self.event("system", key, text)

    def _preserved(self, details: Record) -> tuple[str, ...]:
        if listed := strings(mapping(details, "preservedMessages"), "uuids"):
            return tuple(listed)
        head, tail = (string(mapping(details, "preservedSegment"), end) for end in ("headUuid", "tailUuid"))
        if tail not in self.recent:
            return ()
        return tuple(self.recent[self.recent.index(head) if head in self.recent else 0 : self.recent.index(tail) + 1])

    def _compaction(self, key: str, summary: str) -> Event:
        boundary, compaction = self.boundary or (key, Compaction())
        self.boundary = None
        if summary:
            self.aliases[key] = boundary
        return self.event("summary", boundary, summary, effect=compaction)

    def _attachment(self, key: str, record: Record) -> Iterator[Item]:
        attachment = mapping(record, "attachment")
        kind = string(attachment, "type")
        if kind == "queued_command":
            by_human = string(attachment, "commandMode") in ("prompt", "") and prompts.is_from_human(attachment)
            text = "\n\n".join(texts(attachment, "prompt"))
            if earlier := self.queue.key_of(text):
                self.aliases[key] = earlier
            else:
                yield from self._said(key, text, by_human)
        elif kind.startswith("hook_"):
            yield Injected(described(attachment.get("content")))
