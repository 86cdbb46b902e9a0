"""Write transcripts as the other six agents do, with the methods of `transcripts.Claude`."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from transcripts import Transcript

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"


def slug(path):
    return re.sub(r"\W", "-", path).strip("-")


def todos(steps, field="content"):
    return {"todos": [{field: text, "status": status} for text, status in steps.items()]}


class Builder(Transcript):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.issued = 0
        self.begin()

    def begin(self):
        """Write the header, if there is one."""

    def next_id(self, prefix=""):
        self.issued += 1
        return f"{prefix}{self.issued:08x}"


class GeminiParts(Builder):
    def run(self, command, output="", *, ok=True):
        report = f"Command: {command}\nDirectory: (root)\nOutput: {output}\nError: (none)\nExit Code: {int(not ok)}"
        return self.tool("run_shell_command", {"command": command}, f"{report}\nSignal: 0")

    def edit(self, path, *, ok=True):
        return self.tool("replace", {"file_path": path, "old_string": "a", "new_string": "b"}, "Replaced", ok=ok)


class Gemini(GeminiParts):
    """The log of operations."""

    suffix = ".jsonl"

    def begin(self):
        self.messages = {}
        digest = hashlib.sha256(self.cwd.encode()).hexdigest()
        self.records.append({"sessionId": self.id, "projectHash": digest, "startTime": self.time.isoformat()})

    def path(self):
        project = Path.home() / ".gemini/tmp" / Path(self.cwd).name
        project.mkdir(parents=True, exist_ok=True)
        (project / ".project_root").write_text(self.cwd)
        return project / "chats" / f"session-2026-07-01T09-00-{self.id[:8]}{self.suffix}"

    def message(self, type, content, *, id=None, **fields):
        self.add(id=id or self.next_id(), type=type, content=content, **fields)
        self.last = self.records[-1]["id"]
        self.messages[self.last] = self.records[-1]
        return self.operation("$set", {"lastUpdated": self.time.isoformat()})

    def operation(self, name, value):
        self.records.append({name: value})
        return self

    def user(self, text, **fields):
        return self.message("user", [{"text": text}], **fields)

    def assistant(self, text):
        return self.message("gemini", text)

    def thinking(self, text):
        return self.message("gemini", "", thoughts=[{"subject": "", "description": text}])

    def tool(self, name, arguments, output="", *, ok=True):
        call = {"id": self.next_id("call"), "name": name, "args": arguments}
        result = [
            {"functionResponse": {"id": call["id"], "name": name, "response": {"output" if ok else "error": output}}}
        ]
        self.message("gemini", "", toolCalls=[call | {"status": "scheduled"}])
        done = call | {"status": "success" if ok else "error", "result": result}
        return self.message("gemini", "", id=self.last, toolCalls=[done]).message("user", result)

    def plan(self, steps):
        return self.tool("write_todos", todos(steps, "description"))

    def compact(self, summary="Work went on.", *, keep=0):
        before, self.messages = self.messages, {}
        self.user(f"<state_snapshot>{summary}</state_snapshot>").assistant(ACKNOWLEDGEMENT)
        for message in list(before.values())[len(before) - keep :]:
            self.message(message["type"], message["content"], id=message["id"] if self.suffix == ".json" else None)
        return self.operation("$patch", {"removeIds": list(before)})

    def undo(self):
        """Take back the last prompt and its reply."""
        self.messages.popitem()
        return self.operation("$rewindTo", self.messages.popitem()[0])


class GeminiDocument(Gemini):
    suffix = ".json"

    def data(self):
        header = self.records[0] | {"lastUpdated": self.time.isoformat()}
        return json.dumps(header | {"messages": list(self.messages.values())}, indent=2).encode()


class Qwen(GeminiParts):
    leaf = None

    def path(self):
        return Path.home() / ".qwen/projects" / f"-{slug(self.cwd)}" / "chats" / f"{self.id}.jsonl"

    def chain(self, type, *parts, **fields):
        parent, self.leaf = self.leaf, self.next_id()
        message = {"message": {"role": "model" if type == "assistant" else "user", "parts": parts}} if parts else {}
        return self.add(
            uuid=self.leaf, parentUuid=parent, sessionId=self.id, type=type, cwd=self.cwd, **message, **fields
        )

    def user(self, text, **fields):
        return self.chain("system", subtype="ui_telemetry").chain("user", {"text": text}, **fields)

    def assistant(self, text):
        return self.chain("assistant", {"text": text})

    def thinking(self, text):
        return self.chain("assistant", {"text": text, "thought": True})

    def tool(self, name, arguments, output="", *, ok=True):
        call = {"id": self.next_id("call"), "name": name}
        self.chain("assistant", {"functionCall": call | {"args": arguments}})
        return self.chain(
            "tool_result", {"functionResponse": call | {"response": {"output" if ok else "error": output}}}
        )

    def plan(self, steps):
        return self.tool("todo_write", todos(steps))

    def compact(self, summary="Work went on.", *, keep=0):
        said = [record["message"] for record in self.records if "message" in record]
        history = [{"parts": [{"text": summary}]}, {"parts": [{"text": ACKNOWLEDGEMENT}]}, *said[len(said) - keep :]]
        return self.chain("system", subtype="chat_compression", systemPayload={"compressedHistory": history})

    def undo(self):
        self.leaf = self.records[-2]["parentUuid"]
        return self.chain("system", subtype="rewind")


class Pi(Builder):
    leaf = None

    def begin(self):
        self.add(type="session", version=3, id=self.id, cwd=self.cwd).entry("model_change")

    def path(self):
        return (
            Path.home() / ".pi/agent/sessions" / f"--{slug(self.cwd)}--" / f"2026-07-01T09-00-00-000Z_{self.id}.jsonl"
        )

    def entry(self, type, **fields):
        parent, self.leaf = self.leaf, self.next_id()
        return self.add(type=type, id=self.leaf, parentId=parent, **fields)

    def message(self, role, *content, **fields):
        return self.entry("message", message={"role": role, "content": content, **fields})

    def user(self, text):
        return self.message("user", {"type": "text", "text": text})

    def assistant(self, text):
        return self.message("assistant", {"type": "text", "text": text})

    def thinking(self, text):
        return self.message("assistant", {"type": "thinking", "thinking": text})

    def tool(self, name, arguments, output="", *, ok=True):
        call = self.next_id("call")
        self.message("assistant", {"type": "toolCall", "id": call, "name": name, "arguments": arguments})
        return self.message(
            "toolResult", {"type": "text", "text": output}, toolCallId=call, toolName=name, isError=not ok
        )

    def run(self, command, output="", *, ok=True):
        return self.tool("bash", {"command": command}, output, ok=ok)

    def edit(self, path, *, ok=True):
        return self.tool("edit", {"path": path, "oldText": "a", "newText": "b"}, ok=ok)

    def compact(self, summary="Work went on.", *, keep=0):
        return self.entry("compaction", summary=summary, firstKeptEntryId=self.records[-keep]["id"] if keep else None)

    def undo(self):
        self.leaf = self.records[-2]["parentId"]
        return self


class Copilot(Builder):
    def begin(self):
        self.event("session.start", sessionId=self.id, context={"cwd": self.cwd, "branch": self.branch})

    def path(self):
        return Path.home() / ".copilot/session-state" / self.id / "events.jsonl"

    def event(self, type, *, agent=None, **data):
        return self.add(type=type, id=self.next_id(), data=data, **{"agentId": agent} if agent else {})

    def user(self, text, **data):
        return self.event("user.message", content=text, transformedContent=f"<now>9:00</now>{text}", **data)

    def assistant(self, text, **data):
        return self.event("assistant.message", content=text, **data)

    def thinking(self, text):
        return self.assistant("", reasoningText=text)

    def tool(self, name, arguments, output="", *, ok=True):
        call = self.next_id("call")
        self.assistant("", toolRequests=[{"toolCallId": call, "name": name, "arguments": arguments}])
        self.event("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments)
        outcome = {"result": {"content": output}} if ok else {"error": {"message": output}}
        return self.event("tool.execution_complete", toolCallId=call, success=ok, **outcome)

    def run(self, command, output="", *, ok=True):
        return self.tool("bash", {"command": command}, f"{output}\n<exited with exit code {int(not ok)}>")

    def edit(self, path, *, ok=True):
        return self.tool("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n-a\n+b\n*** End Patch", ok=ok)

    def compact(self, summary="Work went on.", *, keep=0):
        self.event("session.compaction_start")
        self.records.insert(len(self.records) - 1 - keep, self.records.pop())
        return self.event("session.compaction_complete", success=True, summaryContent=summary)

    def undo(self):
        del self.records[-2:]
        return self


class Cursor(Builder):
    def path(self):
        return Path.home() / ".cursor/projects" / slug(self.cwd) / "agent-transcripts" / self.id / f"{self.id}.jsonl"

    def turn(self, role, *blocks):
        self.records.append({"role": role, "message": {"content": blocks}})
        return self

    def user(self, text):
        time = "<timestamp>Wednesday, Jul 1, 2026, 11:00 AM (UTC+2)</timestamp>"
        return self.turn("user", {"type": "text", "text": f"{time}\n<user_query>\n{text}\n</user_query>"})

    def assistant(self, text):
        self.turn("assistant", {"type": "text", "text": f"{text}\n\n[REDACTED]"})
        self.records.append({"type": "turn_ended", "status": "success"})
        return self

    def thinking(self, text):
        return self.turn("assistant", {"type": "thinking", "thinking": text})

    def tool(self, name, arguments):
        return self.turn(
            "assistant", {"type": "text", "text": "[REDACTED]"}, {"type": "tool_use", "name": name, "input": arguments}
        )

    def run(self, command, output="", *, ok=True):
        return self.tool("Shell", {"command": command})

    def edit(self, path, *, ok=True):
        return self.tool("StrReplace", {"path": f"{self.cwd}/{path}", "old_string": "a", "new_string": "b"})

    def plan(self, steps):
        return self.tool("TodoWrite", todos(steps) | {"merge": False})


class OpenCode(Builder):
    """The 1.x database."""

    SCHEMA = """
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS credential (id PRIMARY KEY, value);
        REPLACE INTO credential VALUES (1, 'the-owners-login');
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);
        CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data);
    """
    table, parent, title = "session", None, "New session - 2026-07-01T09:00:00.000Z"

    def begin(self):
        self.id = self.id if self.id.startswith("ses_") else f"ses_{self.id.replace('-', '')}"
        self.created = self.now()

    def now(self):
        return int(self.time.timestamp() * 1000)

    def path(self):
        return Path.home() / ".local/share/opencode/opencode.db"

    def message(self, role, *parts, **fields):
        self.time += timedelta(seconds=1)
        time = {"created": self.now()} | ({"completed": self.now()} if role == "assistant" else {})
        info = {"id": self.next_id(f"msg_{self.id}_"), "role": role, "time": time, **fields}
        self.records.append(
            {"info": info, "parts": [{"id": self.next_id(f"prt_{self.id}_"), **part} for part in parts]}
        )
        return self

    def user(self, text, **fields):
        return self.message("user", {"type": "text", "text": text, **fields}, summary={"diffs": []})

    def assistant(self, text):
        return self.message("assistant", {"type": "step-start"}, {"type": "text", "text": text})

    def thinking(self, text):
        return self.message("assistant", {"type": "reasoning", "text": text})

    def tool(self, name, arguments, output="", *, ok=True, **metadata):
        state = {"status": "completed", "output": output} if ok else {"status": "error", "error": output}
        state |= {"input": arguments, "metadata": metadata}
        return self.message("assistant", {"type": "tool", "tool": name, "callID": self.next_id("call"), "state": state})

    def run(self, command, output="", *, ok=True):
        return self.tool("bash", {"command": command}, output, exit=int(not ok))

    def edit(self, path, *, ok=True):
        return self.tool("edit", {"filePath": f"{self.cwd}/{path}", "oldString": "a", "newString": "b"}, ok=ok)

    def plan(self, steps):
        return self.tool("todowrite", todos(steps))

    def compact(self, summary="Work went on.", *, keep=0):
        tail = {"tail_start_id": self.records[-keep]["info"]["id"]} if keep else {}
        self.message("user", {"type": "compaction", "auto": True, **tail})
        return self.message("assistant", {"type": "text", "text": summary}, summary=True)

    def undo(self):
        del self.records[-2:]
        return self

    def write(self, path=None):
        path = Path(path or self.path())
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(self.SCHEMA)
            session = self.id, self.parent, self.cwd, self.title, self.created, self.now()
            db.execute(f"REPLACE INTO {self.table} VALUES (?, ?, ?, ?, ?, ?)", session)
            self.insert_messages(db)
        return path

    def insert_messages(self, db):
        for table in ("message", "part"):
            db.execute(f"DELETE FROM {table} WHERE session_id = ?", (self.id,))
        for record in self.records:
            info = record["info"]
            time = info["time"]["created"]
            db.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?, ?)", (info["id"], self.id, time, time, without_id(info))
            )
            for part in record["parts"]:
                db.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (part["id"], info["id"], self.id, without_id(part)))


def without_id(record):
    return json.dumps({name: value for name, value in record.items() if name != "id"})


class OpenCode2(OpenCode):
    SCHEMA = OpenCode.SCHEMA + OpenCode.SCHEMA.replace("session (", "session_v2 (")
    table = "session_v2"

    def compact(self, summary="Work went on.", *, keep=0):
        tail = self.records[len(self.records) - keep :]
        recent = "\n\n".join(f"[{r['info']['role'].title()}]: {r['parts'][-1]['text']}" for r in tail)
        return self.message("compaction", status="completed", reason="auto", summary=summary, recent=recent)

    def insert_messages(self, db):
        db.execute("DELETE FROM session_message WHERE session_id = ?", (self.id,))
        for seq, record in enumerate(self.records):
            data = dict(record["info"])
            kind, parts = data.pop("role"), record["parts"]
            data |= {"text": parts[0]["text"]} if kind == "user" else {"content": list(map(self.content, parts))}
            row = data["id"], self.id, kind, seq, data["time"]["created"], without_id(data)
            db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row)

    def content(self, part):
        if part["type"] != "tool":
            return part
        state = dict(part["state"])
        if "error" in state:
            state["error"] = {"message": state["error"]}
        else:
            state["content"] = [{"type": "text", "text": state.pop("output")}]
        return {"type": "tool", "id": part["callID"], "name": part["tool"], "state": state}


class OpenCodeExport(OpenCode):
    write = Transcript.write

    def path(self):
        return Path.home() / "exports" / f"{self.id}.json"

    def info(self):
        return {"id": self.id, "directory": self.cwd, "title": self.title, "time": {"updated": self.now()}}

    def data(self):
        return json.dumps({"info": self.info(), "messages": self.records}, indent=2).encode()


class OpenCodeFolders(OpenCodeExport):
    def path(self):
        return Path.home() / ".local/share/opencode/storage/session/global" / f"{self.id}.json"

    def write(self):
        storage = self.path().parents[2]
        for stale in storage.glob(f"message/{self.id}/*"):
            stale.unlink()
        files = {self.path(): self.info()}
        for record in self.records:
            message = record["info"]["id"]
            files[storage / "message" / self.id / f"{message}.json"] = record["info"]
            files |= {storage / "part" / message / f"{part['id']}.json": part for part in record["parts"]}
        for path, value in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(value, indent=2))
        return self.path()
