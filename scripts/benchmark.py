"""Time every command on your own transcripts, beside agentsview, fast-resume and ripgrep if they are on PATH.

    python scripts/benchmark.py PATH... --queries FILE [--corpus given tenfold long] [--work DIR]

The transcripts are copied into a scratch home folder, which is all that any tool sees. It needs Linux.
agentsview starts a server and reports usage, so it is run only where there is no network:

    unshare -rn sh -c 'ip link set lo up && python scripts/benchmark.py ...'

Times are medians of whole processes. CPU leaves out a server's. Memory is the peak of all the tool's processes
together, sampled in a first run that is not timed. `benchmark_interfaces.py` times hooks, MCP and the browser.
"""

import argparse
import os
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

from benchmark_corpora import multiply, one_session

from sessionsearch import SessionSearch
from sessionsearch.settings import cache_folder

OURS = [sys.executable, "-P", "-m", "sessionsearch"]
COVERAGE = {
    "sessionsearch": "indexes talk, thinking, tool calls and tool output, embeds prose, and keeps the raw bytes",
    "agentsview": "stores talk, thinking, tool calls and tool output, and scans them for a substring; no raw bytes",
    "fr": "(fast-resume) indexes talk only, and finds sessions, not passages; no raw bytes",
    "rg": "(ripgrep) indexes nothing: it scans the raw JSON and ranks nothing",
}
Command = Sequence[str | Path]


class Bench:
    """Runs commands with one corpus as the home folder, and prints a row of a table for each."""

    def __init__(self, home: Path, options: argparse.Namespace) -> None:
        self.home, self.options = home, options
        self.store = home.with_name(f"{home.name}-store")
        self.sources = sorted(home.iterdir())
        self.queries = list(filter(None, map(str.strip, options.queries.read_text("utf-8-sig").splitlines())))
        self.words = [max(query.split(), key=lambda word: len(word) * word.isalpha()) for query in self.queries]
        self.environment = environment(home, self.store)

    def start(self, command: Command) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def finish(self, process: subprocess.Popen[bytes]) -> None:
        errors = process.communicate()[1].decode(errors="replace")
        if process.returncode not in (0, 1) or "Traceback" in errors:  # 1 means that nothing was found
            raise SystemExit(f"{process.args!r} failed: {errors}")

    def wants(self, name: str) -> bool:
        return not self.options.only or any(text in name for text in self.options.only)

    def time(self, name: str, *commands: Command, before: Callable[[], None] = lambda: None) -> None:
        """One command is repeated, and several are run once each."""
        if not self.wants(name):
            return
        before()
        process, peak = self.start(commands[0]), 0
        while process.poll() is None:
            peak = max(peak, resident_bytes(self.home))
            time.sleep(0.005)
        self.finish(process)
        walls, cpus = [], []
        for command in commands * (self.options.runs if len(commands) == 1 else 1):
            before()
            wall, cpu = time.perf_counter(), children_cpu()
            self.finish(self.start(command))
            walls.append(time.perf_counter() - wall)
            cpus.append(children_cpu() - cpu)
        row(name, median(walls), f"{median(cpus):.3f}", f"{peak / 1e6:.0f}")

    def report_size(self, tool: str, folder: Path) -> None:
        size = size_of(folder)
        print(f"| {tool} store: {size / 1e6:,.0f} MB, {size / size_of(*self.sources):.1%} of the source | | | |")

    def sessionsearch(self) -> None:
        self.time("sessionsearch first ingest", [*OURS, "ingest"], before=lambda: remove(self.store))
        self.finish(self.start([*OURS, "ingest"]))
        self.report_size("sessionsearch", self.store)
        self.time("sessionsearch ingest, nothing new", [*OURS, "ingest"])
        for name, mode, queries in (
            ("keyword query, one word", "keyword", self.words),
            ("keyword query", "keyword", self.queries),
            ("hybrid query", "hybrid", self.queries),
        ):
            self.time(f"sessionsearch {name}", *([*OURS, "query", "--mode", mode, "--", text] for text in queries))
        with SessionSearch(self.store) as history:
            if self.wants(name := "sessionsearch warm hybrid query (API)"):
                history.query("warm up")
                row(name, median(seconds(history.query, text) for text in self.queries))
            longest = max(history.sessions(), key=lambda session: (session.compactions > 0, session.events))
            ref = history.query(longest.title, session=longest.session_id, mode="keyword")[0].ref
        self.time("sessionsearch list", [*OURS, "list"])
        self.time("sessionsearch show REF", [*OURS, "show", ref])
        for command in ("show", "recover", "resume", "recap"):
            self.time(f"sessionsearch {command}, {longest.events:,} events", [*OURS, command, longest.session_id])
        out = self.store.with_name("out")
        self.time("sessionsearch export", [*OURS, "export", "--to", out], before=lambda: remove(out))
        remove(out)
        self.time("sessionsearch verify", [*OURS, "verify"])

    def agentsview(self) -> None:
        data = self.home / ".agentsview"

        def reset() -> None:
            if data.exists():
                self.finish(self.start(["agentsview", "daemon", "stop"]))
            remove(data)

        search = ["agentsview", "session", "search", "--limit", "10", "--include-children", "--include-one-shot", "--"]
        try:
            self.time("agentsview first ingest (sync)", ["agentsview", "sync"], before=reset)
            self.finish(self.start(["agentsview", "sync"]))
            self.time("agentsview ingest, nothing new", ["agentsview", "sync"])
            self.time("agentsview keyword query, one word", *([*search, word] for word in self.words))
            self.finish(self.start(["agentsview", "daemon", "stop"]))
            self.report_size("agentsview", data)
        finally:
            reset()

    def fr(self) -> None:
        self.environment = self.environment | {"XDG_CACHE_HOME": str(data := self.home / ".cache")}
        try:
            self.time("fast-resume first ingest", ["fr", "--list"], before=lambda: remove(data))
            self.time("fast-resume keyword query, one word", *(["fr", "--list", "--", word] for word in self.words))
            self.report_size("fast-resume", data)
        finally:
            remove(data)

    def rg(self) -> None:
        search: Command = ["rg", "--count", "--ignore-case", "--fixed-strings", "--no-ignore", "--"]
        self.time("ripgrep keyword query, one word", *([*search, word, *self.sources] for word in self.words))


def environment(home: Path, store: Path) -> dict[str, str]:
    """None of the agents' variables, and the real cache, so that the model is fetched only once."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LANG") if name in os.environ}
    return kept | {"HOME": str(home), "SESSIONSEARCH_HOME": str(store), "XDG_CACHE_HOME": str(cache_folder().parent)}


def resident_bytes(home: Path) -> int:
    """Of all processes that have this home folder, which finds workers and servers too."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"HOME=" + os.fsencode(home) in (process / "environ").read_bytes().split(b"\0"):
                total += int((process / "statm").read_text().split()[1]) * resource.getpagesize()
    return total


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds(function: Callable[[str], object], argument: str) -> float:
    started = time.perf_counter()
    function(argument)
    return time.perf_counter() - started


def row(name: str, wall: float, cpu: str = "", memory: str = "") -> None:
    print(f"| {name} | {wall:.3f} | {cpu} | {memory} |", flush=True)


def size_of(*folders: Path) -> int:
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def lay_out(paths: list[Path], home: Path) -> None:
    """Put the transcripts where their agents would keep them, as the other tools look nowhere else."""
    with tempfile.TemporaryDirectory() as store:
        with SessionSearch(store) as history:
            history.ingest(*paths)
        command = [*OURS, "restore", "--all", "--in-place"]
        subprocess.run(command, env=environment(home, Path(store)), stdout=subprocess.DEVNULL, check=True)


def corpus(name: str, work: Path, paths: list[Path]) -> Path:
    """The home folder of a corpus, which is made unless `work` has it from an earlier run."""
    if not (home := work / name).exists():
        remove(unfinished := work / f"{name}.partial")
        if name == "given":
            lay_out(paths, unfinished)
        elif name == "tenfold":
            multiply(corpus("given", work, paths), unfinished, 10)
        else:
            one_session(corpus("given", work, paths), unfinished, 500_000_000)
        unfinished.rename(home)
    return home


def obstacle(tool: str) -> str:
    if tool != "sessionsearch" and not shutil.which(tool):
        return "it is not on PATH"
    if tool == "agentsview" and [name for _, name in socket.if_nameindex()] != ["lo"]:
        return "there is a network; see --help"
    return ""


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--queries", type=Path, required=True, metavar="FILE", help="one on each line")
    parser.add_argument("--corpus", nargs="+", choices=["given", "tenfold", "long"], default=["given"])
    parser.add_argument("--tools", nargs="+", choices=list(COVERAGE), default=list(COVERAGE))
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="only the rows whose name has one of these")
    parser.add_argument("--runs", type=int, default=3, help="of each command that takes no query")
    parser.add_argument("--work", type=Path, default=scratch, metavar="DIR", help="keep corpora and stores here")
    options = parser.parse_args()
    for tool in options.tools:
        print(f"- {tool} {f'is left out: {obstacle(tool)}' if obstacle(tool) else COVERAGE[tool]}")
    for name in options.corpus:
        home = corpus(name, options.work.resolve(), options.paths)
        print(f"\n| {name}: {size_of(home) / 1e6:,.0f} MB | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
        for tool in options.tools:
            if not obstacle(tool):
                getattr(Bench(home, options), tool)()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
