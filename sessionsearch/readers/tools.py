"""What a tool call does, for the agents whose tools differ only in their names."""

from typing import Any

from sessionsearch.model import Step
from sessionsearch.readers.records import Record, described, objects, string
from sessionsearch.readers.touched import PATCHED_FILE, paths

SHELLS = frozenset("bash powershell shell run_shell_command run_terminal_cmd".split())
EDITORS = frozenset("edit multiedit write write_file create replace strreplace search_replace delete".split())
PATCHERS = frozenset("apply_patch applypatch patch".split())
VIEWERS = frozenset("read read_file readfile view".split())
PLANNERS = frozenset("todowrite todo_write write_todos".split())
DELEGATORS = frozenset("task agent subagent invoke_agent delegate_to_agent".split())


def call_fields(tool: str, given: object, cwd: str) -> dict[str, Any]:
    """The text of a call, and the other `Event` fields that its tool implies. `given` is any JSON value."""
    name, text = tool.lower(), described(given)
    arguments: Record = given if isinstance(given, dict) else {}
    if name in SHELLS and (command := string(arguments, "command")):
        purpose = " ".join(string(arguments, "description").split())
        return {"text": f"# {purpose}\n{command}" if purpose else command, "action": "run", "command": command}
    if name in PATCHERS and (patched := PATCHED_FILE.findall(text)):
        return {"text": text, "action": "edit", "files": paths(patched, cwd)}
    if name in EDITORS | VIEWERS and (path := string(arguments, "file_path", "filePath", "absolute_path", "path")):
        return {"text": text, "action": "edit" if name in EDITORS else "read", "files": paths([path], cwd)}
    if name in PLANNERS:
        steps = tuple(
            Step(string(todo, "content", "description"), string(todo, "status"), string(todo, "id"))
            for todo in objects(arguments, "todos")
        )
        text = "\n".join(f"[{step.status}] {step.text or step.id}" for step in steps)
        return {"text": text, "action": "task" if arguments.get("merge") is True else "plan", "steps": steps}
    return {"text": text, "action": "delegate" if name in DELEGATORS else ""}
