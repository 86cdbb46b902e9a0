"""Write transcripts as Claude Code and Codex do. Each method adds records and returns the transcript."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

_sessions = count(1)


class Transcript:
    def __init__(self, session_id=None, *, cwd="/work/shop", branch="main", start="2026-07-01T09:00"):
        self.id = session_id or str(uuid.uuid5(uuid.NAMESPACE_OID, str(next(_sessions))))
        self.cwd, self.branch = str(cwd), branch
        self.time = datetime.fromisoformat(start).replace(tzinfo=UTC)
        self.records = []

    def add(self, **record):
        self.time += timedelta(seconds=1)
        self.records.append({"timestamp": self.time.isoformat().replace("+00:00", ".000Z"), **record})
        return self

    def data(self):
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in self.records).encode()

    def write(self, path=None):
        """Write every record so far, by default where the agent would, and return the path."""
        path = Path(path or self.path())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data())
        return path


class Claude(Transcript):
    leaf = None

    def path(self):
        folder = "".join(character if character.isalnum() else "-" for character in self.cwd)
        return Path.home() / ".claude" / "projects" / folder / f"{self.id}.jsonl"

    def chain(self, type, **fields):
        parent, self.leaf = self.leaf, f"{self.id}-{len(self.records)}"
        envelope = {"uuid": self.leaf, "parentUuid": parent, "sessionId": self.id, "isSidechain": False}
        return self.add(type=type, cwd=self.cwd, gitBranch=self.branch, **envelope | fields)

    def user(self, content, **fields):
        return self.chain("user", message={"role": "user", "content": content}, **fields)

    def blocks(self, *blocks, id=None, **fields):
        message = {"id": id or f"msg-{len(self.records)}", "role": "assistant", "content": list(blocks)}
        return self.chain("assistant", message=message, **fields)

    def assistant(self, text, **fields):
        return self.blocks({"type": "text", "text": text}, **fields)

    def thinking(self, text):
        return self.blocks({"type": "thinking", "thinking": text, "signature": "opaque"})

    def tool(self, name, arguments, output="", *, ok=True, outcome=None):
        call = f"toolu_{len(self.records)}"
        self.blocks({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": not ok}
        return self.user([result], toolUseResult=outcome or {})

    def run(self, command, output="", *, ok=True):
        return self.tool("Bash", {"command": command}, output if ok else f"Exit code 1\n{output}", ok=ok)

    def edit(self, path, *, ok=True):
        arguments = {"file_path": f"{self.cwd}/{path}", "old_string": "a", "new_string": "b"}
        return self.tool("Edit", arguments, "The file has been updated." if ok else "String not found.", ok=ok)

    def plan(self, steps):
        return self.tool("TodoWrite", {"todos": [{"content": text, "status": s} for text, s in steps.items()]}, "Done")

    def compact(self, summary="Work went on.", **metadata):
        links = {"parentUuid": None, "logicalParentUuid": self.leaf}
        self.chain("system", subtype="compact_boundary", compactMetadata={"trigger": "auto", **metadata}, **links)
        return self.user(summary, isCompactSummary=True)


class Codex(Transcript):
    def __init__(self, session_id=None, *, meta=None, **options):
        super().__init__(session_id, **options)
        self.said = []
        self.add(
            type="session_meta", payload={"id": self.id, "cwd": self.cwd, "git": {"branch": self.branch}} | (meta or {})
        )

    def path(self):
        return Path.home() / ".codex/sessions/2026/07/01" / f"rollout-2026-07-01T09-00-00-{self.id}.jsonl"

    def item(self, type, **payload):
        return self.add(type="response_item", payload={"type": type, **payload})

    def notify(self, type, **payload):
        return self.add(type="event_msg", payload={"type": type, **payload})

    def user(self, text):
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        self.said.append(self.records[-1]["payload"])
        return self.notify("user_message", message=text)

    def assistant(self, text):
        self.notify("agent_message", message=text)
        return self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def thinking(self, text):
        return self.item("reasoning", summary=[{"type": "summary_text", "text": text}], encrypted_content="opaque")

    def tool(self, name, arguments, output=""):
        call = f"call_{len(self.records)}"
        self.item("function_call", name=name, call_id=call, arguments=json.dumps(arguments))
        return self.item("function_call_output", call_id=call, output=output)

    def run(self, command, output="", *, ok=True):
        header = f"Wall time: 0.1 seconds\nProcess exited with code {int(not ok)}\nOutput:\n"
        return self.tool("exec_command", {"cmd": command}, header + output)

    def edit(self, path, *, ok=True):
        call, patch = f"call_{len(self.records)}", f"*** Begin Patch\n*** Update File: {path}\n-a\n+b\n*** End Patch"
        self.item("custom_tool_call", name="apply_patch", call_id=call, input=patch)
        output = "Success. Updated the following files:" if ok else "apply_patch verification failed"
        return self.item("custom_tool_call_output", call_id=call, output=output)

    def plan(self, steps):
        return self.tool("update_plan", {"plan": [{"step": text, "status": s} for text, s in steps.items()]}, "Done")

    def compact(self, summary="", *, keep=None):
        """Without a summary it is the encrypted kind. It keeps the last `keep` user messages, by default all."""
        kept = self.said[len(self.said) - keep :] if keep is not None else self.said
        history = [*kept, {"type": "compaction", "encrypted_content": "opaque"}]
        return self.add(type="compacted", payload={"message": summary, "replacement_history": history})
