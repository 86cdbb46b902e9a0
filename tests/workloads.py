"""Transcripts that use every part of a parser's state, and ways to compare and disturb stores."""

import os
import subprocess
import sys
import time
from itertools import count

from transcripts import Claude, Codex

_ticks = count()


def busy_claude():
    session = Claude().add(type="file-history-snapshot").user("Fix the café").thinking("Hm").run("make", "no", ok=False)
    session.add(type="queue-operation", operation="enqueue", content="and test it").edit("a.py").plan({"A": "pending"})
    fork = session.add(type="queue-operation", operation="remove").assistant("Fixed").leaf
    session.user("Use tabs").assistant("Tabs").user("Use spaces", parentUuid=fork).assistant("Spaces")
    session.compact(preservedSegment={"headUuid": session.leaf, "tailUuid": session.leaf})
    return session.add(type="ai-title", aiTitle="Café").user("Ship it")


def busy_codex():
    session = Codex().user("Fix the café").thinking("Hm").thinking("Hm").edit("a.py").plan({"A": "pending"})
    session.tool("exec_command", {"cmd": "make"}, "Process running with session ID 4\nOutput:\n")
    session.tool("write_stdin", {"session_id": 4}, "Process exited with code 2\nOutput:\nno").assistant("Fixed")
    return session.user("Use tabs").notify("thread_rolled_back", num_turns=1).user("Use spaces").compact().user("Ship")


def padded(session, size):
    """With so many more bytes in records that are archived, and not indexed."""
    for _ in range(size >> 16):
        session.add(type="cost-state" if isinstance(session, Claude) else "world_state", filler="x" * (1 << 16))
    return session


def rewrite(path, data):
    """Write a file, with a modification time that is new however coarse the file system's clock is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    moment = time.time_ns() + next(_ticks) * 1000
    os.utime(path, ns=(moment, moment))
    return path


def contents(history):
    """Every session and event, in a form that is equal for equal stores."""
    return [(session, history.events(session.session_id)) for session in history.sessions()]


def start(*arguments, **options):
    """Start the command without waiting for it."""
    command = [sys.executable, "-m", "sessionsearch", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **options)
