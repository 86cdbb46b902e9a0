"""Call the hook as a client does."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "sessionsearch", "hook"]


def start(transcript, event, **fields):
    call = {"session_id": transcript.id, "transcript_path": str(transcript.path()), "cwd": transcript.cwd}
    process = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process.stdin:
        process.stdin.write(json.dumps(call | {"hook_event_name": event} | fields).encode())
    return process


def finish(process):
    """The fields of the hook's reply. It must exit 0, and never block a prompt or a compaction."""
    with process:
        output = json.loads(process.stdout.read() or '{"hookSpecificOutput": {}}')
    assert (process.returncode, list(output)) == (0, ["hookSpecificOutput"])
    reply = output["hookSpecificOutput"]
    reply.pop("hookEventName", None)
    assert sum(len(text.encode()) for name, text in reply.items() if name != "permissionDecision") <= 9500
    return reply


def fire(transcript, event, **fields):
    return finish(start(transcript, event, **fields))


def context(transcript, event, **fields):
    return fire(transcript, event, **fields).get("additionalContext", "")
