"""GitHub Copilot CLI: a log of events per session, with those of its subagents among them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import field

from sessionsearch.model import Compaction, Event, Info
from sessionsearch.readers.base import Identity, Injected, Item, Parser, Reader, Unknown, folder_from
from sessionsearch.readers.conversation import Conversation
from sessionsearch.readers.records import UUID, Record, integer, mapping, objects, string

EVENTS, WORKSPACE = "events.jsonl", "workspace.yaml"
FAMILIES = frozenset(
    "abort assistant command elicitation exit_plan_mode external_tool hook mcp model pending_messages permission"
    " session skill subagent system tool user user_input".split()
)
"""The first parts of event types. Most types are bookkeeping, and each release adds some."""
NOTICES = {"session.error": "message", "session.warning": "message", "system.notification": "content"}
REPORTS = frozenset({"task_complete", "exit_plan_mode"})
EXIT_CODE = re.compile(r"<[^<>\n]*with exit code (-?\d{1,10})>")
STILL_RUNNING = re.compile(r"<command [^<>\n]*?shellId: ([\w.-]+)")
ANSWER = re.compile(r"User (?:responded|selected): (?!The user is not available)(.+)", re.DOTALL)
TITLE = re.compile(r"^(name|summary): +(?:[|>][-+]?\s+)?(.+)", re.MULTILINE)


class CopilotReader(Reader):
    agent = "copilot"
    top_folders = ("session-state",)
    layout = re.compile(rf"/session-state/(?P<id>{UUID.pattern})(?:\.jsonl|/{EVENTS}|/{WORKSPACE})$")

    def home(self) -> Path:
        return folder_from("COPILOT_HOME", "~/.copilot")

    def companion(self, path: Path) -> Identity | None:
        match = self.match(path)
        return Identity(match["id"], WORKSPACE) if match and path.name == WORKSPACE else None

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        start = next((mapping(record, "data") for record in head if record.get("type") == "session.start"), {})
        session = string(start, "sessionId")
        return Identity(session, EVENTS, cwd=string(mapping(start, "context"), "cwd")) if session else None

    def guess(self, path: Path) -> Identity | None:
        return Identity(match["id"], EVENTS) if (match := self.match(path)) else None

    def parser(self, name: str) -> type[Parser]:
        return Workspace if name == WORKSPACE else Events

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["copilot", f"--resume={session_id}"]


class Workspace(Parser):
    form = "text"

    def feed(self, record: Record) -> Iterator[Item]:
        for name, title in TITLE.findall(string(record, "text")):
            yield Info(title=title.strip().strip("'\""), title_rank=2 if name == "name" else 1)


class Events(Conversation):
    calls: dict[str, str] = field(default_factory=dict)
    """The tool of each call that awaits its result."""
    running: dict[str, str] = field(default_factory=dict)
    """For each shell that still runs, and each call that reads from one, the call that started it."""
    compacting_from: str = ""
    """Compaction runs in the background, and keeps whatever happens meanwhile."""

    def feed(self, record: Record) -> Iterator[Item]:
        kind, data = string(record, "type"), mapping(record, "data")
        self.set_time(record.get("timestamp"))
        key = string(record, "id", "timestamp")
        if subagent := string(record, "agentId") or string(data, "parentToolCallId"):
            last, self.last, self.subagent = self.last, "", subagent
            items = list(self._event(key, kind, data))
            self.last, self.subagent = last, ""
        else:
            items = list(self._event(key, kind, data))
            if items or key == self.compacting_from:
                self.passed(key, key)
        for item in items:
            if isinstance(item, Event):
                item.subagent = subagent
            yield item

    def _event(self, key: str, kind: str, data: Record) -> Iterator[Item]:
        if kind == "user.message":
            is_human = string(data, "source") in ("", "user") and not data.get("isAutopilotContinuation")
            text = string(data, "content")
            yield from self.prompt(key, text) if is_human or self.subagent else [Injected(text)]
        elif kind == "assistant.message":
            yield from self.say("thinking", key, string(data, "reasoningText"))
            yield from self.say("assistant", key, string(data, "content"))
            for request in objects(data, "toolRequests"):
                yield from self._call(key, request)
        elif kind in ("tool.execution_start", "tool.user_requested"):
            yield from self._call(key, data)
        elif kind == "tool.execution_complete":
            yield from self._result(key, data)
        elif kind in NOTICES:
            yield from self.say("system", key, string(data, NOTICES[kind]))
        elif kind.startswith("session."):
            yield from self._session(key, kind, data)
        elif kind.partition(".")[0] not in FAMILIES:
            yield Unknown(kind)

    def _session(self, key: str, kind: str, data: Record) -> Iterator[Item]:
        if kind == "session.compaction_complete" and data.get("success"):
            kept = self.keys_from(self.position(self.compacting_from))
            compaction = Compaction(string(data, "trigger"), kept, integer(data, "preCompactionTokens"))
            yield self.event("summary", key, string(data, "summaryContent"), effect=compaction)
        elif kind == "session.truncation" and (left := integer(data, "postTruncationMessagesLength")):
            compaction = Compaction("truncation", self.latest_keys(left))
            yield self.event("summary", key, "", effect=compaction)
        elif self.subagent:
            return
        elif kind == "session.compaction_start":
            self.compacting_from = key
        elif kind == "session.title_changed":
            yield Info(title=string(data, "title"), title_rank=1)
        elif context := data if kind == "session.context_changed" else mapping(data, "context"):
            self.cwd, self.branch = string(context, "cwd") or self.cwd, string(context, "branch")
            if (host := string(context, "repositoryHost")) and (repository := string(context, "repository")):
                yield Info(remote=f"https://{host}/{repository}")

    def _call(self, key: str, request: Record) -> Iterator[Event]:
        call, tool = string(request, "toolCallId"), string(request, "name", "toolName")
        if call in self.calls:
            return
        self.calls[call], arguments = tool, mapping(request, "arguments")
        if tool.startswith("read_") and (origin := self.running.pop(str(arguments.get("shellId")), "")):
            self.running[call] = origin
        if tool in REPORTS:
            yield from self.say("assistant", key, string(arguments, "summary"))
        else:
            yield self.call(key, tool, call, request.get("arguments"))

    def _result(self, key: str, data: Record) -> Iterator[Event]:
        call = string(data, "toolCallId")
        tool, call = self.calls.pop(call, ""), self.running.pop(call, call)
        text = string(mapping(data, "result"), "content") or string(mapping(data, "error"), "message")
        ok: bool | None = data.get("success") is not False
        if tool.endswith(("bash", "powershell")):
            ending = text.rstrip().rpartition("\n")[2]
            if code := EXIT_CODE.fullmatch(ending):
                ok = int(code[1]) == 0
            elif shell := STILL_RUNNING.match(ending):
                ok, self.running[shell[1]] = None, call
        if tool == "ask_user" and (answer := ANSWER.match(text)):
            yield self.event("user", key, answer[1], call=call)
        elif tool != "task_complete":  # its result repeats the report
            yield self.event("tool_result", key, text, tool=tool, call=call, ok=ok)
