"""What Codex's tool calls do, and how their outputs say that they went."""

import re
import shlex
from typing import Any, NamedTuple

from sessionsearch.model import Step
from sessionsearch.readers.codex import scripts
from sessionsearch.readers.codex.scripts import PATCH
from sessionsearch.readers.records import Record, decode, described, integer, mapping, objects, string, strings
from sessionsearch.readers.touched import PATCHED_FILE, joined, paths

HEADER = re.compile(
    r"(?s)(?>Command: .*?\n(?=Chunk ID|Wall time))?"
    r"((?:(?:Chunk ID|Wall time|Exit code|Process|Script|Original token|Total output)[^\n]*\n)+)Output:\n?"
)
EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})")
STILL_RUNNING = re.compile(r"running with (session|cell) ID (\w+)")


class Output(NamedTuple):
    text: str
    ok: bool | None = None
    process: str = ""
    """The process or script cell that is still running."""


def call_fields(tool: str, arguments: Record, cwd: str) -> dict[str, Any]:
    """The text of a call, and the other `Event` fields that its tool implies."""
    if tool == "update_plan":
        steps = tuple(Step(string(step, "step"), string(step, "status")) for step in objects(arguments, "plan"))
        return plan_fields(steps, string(arguments, "explanation"))
    if tool in ("wait", "write_stdin"):
        return {"text": string(arguments, "chars")}
    source = string(arguments, "input")
    parts = scripts.work(source) if tool == "exec" else [source if PATCH in source else command_of(arguments)]
    patched = {part: PATCHED_FILE.findall(part) for part in parts if PATCH in part}
    command = "\n".join(part for part in parts if not patched.get(part))
    text = "\n".join(parts) or source or described(arguments)
    if names := [name.strip() for found in patched.values() for name in found]:
        folder = joined(cwd, string(arguments, "workdir", "working_directory"))
        return {"text": text, "action": "edit", "files": paths(names, folder), "command": command}
    if command:
        return {"text": text, "action": "run", "command": command}
    return {"text": text, "action": "delegate" if tool == "spawn_agent" else ""}


def plan_fields(steps: tuple[Step, ...], explanation: str = "") -> dict[str, Any]:
    lines = [explanation, *(f"[{step.status}] {step.text}" for step in steps)]
    return {"text": "\n".join(lines).strip(), "action": "plan", "steps": steps}


def command_of(arguments: Record) -> str:
    argv = strings(arguments, "command")
    if argv[:1] == ["apply_patch"] or (len(argv) == 3 and argv[1] in ("-lc", "-c", "-Command")):
        return argv[-1]
    return string(arguments, "cmd", "command") or shlex.join(argv)


def read_output(blocks: list[str], is_edit: bool) -> Output:
    """Take the outcome from the header alone: the body may quote another command's."""
    first, *rest = blocks or [""]
    header, body = (match[1], first[match.end() :]) if (match := HEADER.match(first)) else ("", first)
    parts = [_unwrapped(block) for block in (body, *rest)]
    outcomes = [part.ok for part in parts if part.ok is not None]
    if code := EXIT_CODE.search(header):
        outcomes = [int(code[1]) == 0]
    elif header.startswith("Script failed"):
        outcomes = [False]
    elif is_edit and not outcomes and "running" not in header:
        outcomes = [first.startswith(("Script completed", "Success"))]
    running = STILL_RUNNING.search(header)
    process = f"{running[1]} {running[2]}" if running else next((part.process for part in parts if part.process), "")
    text = "\n".join(part.text for part in parts if part.text).strip()
    return Output(text, all(outcomes) if outcomes else None, process)


def _unwrapped(block: str) -> Output:
    wrapper = decode(block) if block.startswith(('{"output"', '{"chunk_id"', '{"metadata"', "{}")) else None
    if wrapper is None or (wrapper and "output" not in wrapper):
        return Output(block)
    code = integer(mapping(wrapper, "metadata") or wrapper, "exit_code")
    process = f"session {number}" if code is None and (number := integer(wrapper, "session_id")) else ""
    return Output(string(wrapper, "output"), None if code is None else code == 0, process)


def polled_process(tool: str, arguments: Record) -> str:
    if tool == "write_stdin":
        return f"session {arguments.get('session_id')}"
    if tool == "exec" and (number := scripts.polled_session(string(arguments, "input"))):
        return f"session {number}"
    return f"cell {arguments.get('cell_id')}" if tool == "wait" else ""
