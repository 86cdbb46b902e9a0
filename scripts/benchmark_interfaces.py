"""Time the hooks, the MCP server and the browser from outside, as their users meet them. It needs a POSIX system.

    python scripts/benchmark_interfaces.py PATH... [--runs 9] [--only hooks|mcp|browser]

A PATH is a folder of transcripts or a store's archive.db, and is only read. They go into a scratch store, with
sessions of 3 and 50 MB that are made by joining the transcripts of Claude Code among them.
"""

import argparse
import asyncio
import json
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

import mcp

from sessionsearch import SessionSearch

COMMAND = [sys.executable, "-P", "-m", "sessionsearch"]
LARGE_BYTES, USUAL_BYTES = 50_000_000, 3_000_000
QUERIES = (
    "why did the tests fail",
    "flaky timeout in CI",
    "which command builds the release",
    "rename the config option",
    "permission denied",
    "what did we decide about the cache",
    "merge conflict after rebase",
    "update the changelog",
    "cannot find module",
)
SECONDS_PER_KEY = 0.12
times: dict[str, list[float]] = {}


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    times.setdefault(name, []).append(time.perf_counter() - started)


class LiveSession:
    """A session of Claude Code, which starts as `size` bytes of `sources`."""

    def __init__(self, folder: Path, sources: list[Path], size: int) -> None:
        self.id = str(uuid.uuid4())
        self.path = folder / f"{self.id}.jsonl"
        lines = (line for source in cycle(sources) for line in source.read_bytes().splitlines())
        with self.path.open("wb") as file:
            while file.tell() < size:
                file.write(next(lines) + b"\n")
        self.turn()

    def add(self, kind: str, **fields: object) -> None:
        envelope = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": datetime.now(UTC).isoformat()}
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(envelope | fields), file=file)

    def turn(self) -> None:
        self.add("user", message={"content": "Run the tests, and fix what fails."})
        for call in (str(uuid.uuid4()) for _ in range(10)):
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "make test"}}
            result = {"type": "tool_result", "tool_use_id": call, "content": f"test {call} passed\n" * 60}
            self.add("assistant", message={"content": [use]})
            self.add("user", message={"content": [result]})
        self.add("assistant", message={"content": "The cause was a stale fixture. All green."})

    def compact(self) -> None:
        self.hook("PreCompact")
        self.hook("SessionStart", source="compact")
        self.add("system", subtype="compact_boundary")
        self.add("user", isCompactSummary=True, message={"content": "The user is fixing tests."})

    def hook(self, event: str, **fields: str) -> bytes:
        call = {"hook_event_name": event, "session_id": self.id, "transcript_path": str(self.path)} | fields
        done = subprocess.run([*COMMAND, "hook", "claude"], input=json.dumps(call).encode(), capture_output=True)
        assert not done.stderr, done.stderr
        return done.stdout


def time_hooks(runs: int, large: LiveSession, usual: LiveSession) -> None:
    for _ in range(5 * runs):
        with timed("python -c pass"):
            subprocess.run([sys.executable, "-c", "pass"], check=True)
        with timed("hook with nothing to do"):
            large.hook("PreToolUse", tool_name="Edit")
    for _ in range(runs):
        large.turn()
        with timed("archiving a turn, 50 MB session"):
            large.hook("Stop")
    for name, session in {"3 MB": usual, "50 MB": large}.items():
        for _ in range(runs):
            session.turn()
            session.compact()
            with timed(f"delivering lost facts, {name} session"):
                assert b"sessionsearch-recovered" in session.hook("UserPromptSubmit")


async def time_mcp(runs: int) -> None:
    server = mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        await client.call_tool("search", {"query": "warm up", "everywhere": True})
        for query in QUERIES * runs:
            with timed("warm MCP search of all projects"):
                assert not (await client.call_tool("search", {"query": query, "everywhere": True})).is_error


class Terminal:
    """The browser, in a pseudo-terminal of 120 by 40."""

    def __init__(self) -> None:
        self.line, device = pty.openpty()
        termios.tcsetwinsize(device, (40, 120))
        self.process = subprocess.Popen([*COMMAND, "browse"], stdin=device, stdout=device, stderr=device)
        os.close(device)

    def press(self, keys: str, until: str = "") -> None:
        """Send keys, and read until the pattern `until` has been drawn."""
        os.write(self.line, keys.encode())
        drawn = b""
        while not re.search(until.encode(), drawn, re.DOTALL):
            assert select.select([self.line], [], [], 30)[0], f"{until} was never drawn"
            drawn += os.read(self.line, 1 << 16)

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while select.select([self.line], [], [], max(end - time.monotonic(), 0))[0]:
            os.read(self.line, 1 << 16)


def time_browser(runs: int) -> None:
    for query in islice(cycle(QUERIES), runs):
        with timed("browser's first screen"):
            terminal = Terminal()
            terminal.press("", until=r"\d sessions")
        terminal.rest(1.5)
        with timed("opening the 50 MB session"):  # the newest, so it is selected
            terminal.press("\r", until=r"green.*\d of \d")
        terminal.press("\x1b")
        terminal.rest(0.5)
        for key in query[:-1]:
            terminal.press(key)
            terminal.rest(SECONDS_PER_KEY)
        with timed("results after the last key"):
            terminal.press(query[-1], until=rf"{query}.*\d passages")
        terminal.press("\x03", until=r"\[\?1049l")  # it leaves the alternate screen
        terminal.process.wait()
        os.close(terminal.line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--only", choices=["hooks", "mcp", "browser"])
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SESSIONSEARCH_HOME"] = f"{scratch}/store"
        (live := Path(scratch, "live")).mkdir()
        with SessionSearch() as history:
            history.ingest(*options.paths)
            if options.only in (None, "mcp"):
                asyncio.run(time_mcp(options.runs))
            if not (ids := {session.session_id for session in history.sessions(agent="claude")}):
                parser.error("there is no transcript of Claude Code")
            sources = sorted(path for path in history.restore(*ids, to=f"{scratch}/restored") if path.stem in ids)
            usual, large = LiveSession(live, sources, USUAL_BYTES), LiveSession(live, sources, LARGE_BYTES)
            history.ingest(live)
        if options.only in (None, "browser"):
            time_browser(options.runs)
        if options.only in (None, "hooks"):
            time_hooks(options.runs, large, usual)
    for name, seconds in times.items():
        print(f"{name:<40} median {1000 * statistics.median(seconds):6.0f} ms   slowest {1000 * max(seconds):6.0f} ms")


if __name__ == "__main__":
    main()
