"""What Claude Code's tool calls do."""

from typing import Any

from sessionsearch.masking import clean
from sessionsearch.model import Step
from sessionsearch.readers.records import Record, described, objects, string

SHELLS = ("Bash", "PowerShell")
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def call_fields(tool: str, arguments: Record) -> dict[str, Any]:
    """The text of a call, and the other `Event` fields that its tool implies."""
    if tool in SHELLS:
        command, purpose = string(arguments, "command"), string(arguments, "description")
        return {"text": f"# {purpose}\n{command}" if purpose else command, "action": "run", "command": command}
    fields: dict[str, Any] = {"text": described(arguments)}
    path = string(arguments, "file_path", "notebook_path")
    if path and (tool in EDITORS or tool == "Read"):
        fields |= {"action": "read" if tool == "Read" else "edit", "files": (path,)}
    elif tool in ("Agent", "Task"):
        fields["action"] = "delegate"
    elif tool == "TodoWrite":
        steps = tuple(Step(string(todo, "content"), string(todo, "status")) for todo in objects(arguments, "todos"))
        fields |= {"action": "plan", "steps": steps, "text": "\n".join(f"[{s.status}] {s.text}" for s in steps)}
    elif tool == "TaskUpdate":
        step = Step(string(arguments, "subject"), string(arguments, "status"), task_id(arguments, "taskId"))
        fields |= {"action": "task", "steps": (step,)}
    return fields


def task_id(record: Record, name: str) -> str:
    return clean(described(record.get(name)))
