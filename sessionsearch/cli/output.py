"""Results go to stdout, and everything else to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import chain
from typing import TYPE_CHECKING, Any

import click
import msgspec

from sessionsearch.model import Progress, no_progress
from sessionsearch.wording import counted

if TYPE_CHECKING:
    from sessionsearch.ingest.report import IngestReport

MOST_NAMED = 20
AGES = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, **style: Any) -> str:
    return click.style(text, **style) if text and has_colour() else text


def titled(title: str, *facts: str) -> str:
    """A title, and under it whichever facts there are."""
    lines = styled(title or "Untitled", bold=True), styled(" · ".join(filter(None, facts)), fg="cyan")
    return "\n".join(filter(None, lines))


def say(message: str) -> None:
    """A line on stderr. Messages can quote file names and transcripts, so they are cleaned."""
    from sessionsearch.masking import clean

    sys.stderr.write(clean(message) + "\n")


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value, enc_hook=str).decode())


def print_long(blocks: Iterable[str]) -> None:
    """Print each on a new line: in a terminal that they overflow, through the pager."""
    pieces, first = (f"{block}\n" for block in blocks), ""
    for piece in pieces:
        if not sys.stdout.isatty():
            click.echo(piece, nl=False)
        elif (first := first + piece).count("\n") >= os.get_terminal_size().lines:
            # Left to decide, click sets LESS=-R, or strips colour that a pager would show raw.
            click.echo_via_pager(chain([first], pieces))
            return
    click.echo(first, nl=False)


def present(report: "IngestReport") -> None:
    """What an ingest did, in a line, after what went wrong."""
    for problems in ([f"not archived: {file}" for file in report.unreadable], report.warnings):
        for problem in problems[-MOST_NAMED:]:
            say(problem)
        if len(problems) > MOST_NAMED:
            say(f"and {len(problems) - MOST_NAMED:,} more; --json names them all")
    done = [
        report.changed and f"archived {size(report.new_bytes)} from {counted(report.changed, 'file')}",
        report.rewritten and f"kept the earlier version of {counted(report.rewritten, 'rewritten file')}",
        report.events and f"indexed {counted(report.events, 'event')}",
        report.vectors and f"embedded {counted(report.vectors, 'passage')}",
        report.bad_lines and f"passed over {counted(report.bad_lines, 'unreadable line')}",
    ]
    summary = ", ".join(part for part in done if part)
    if summary or report.files:
        summary = summary or f"nothing new in {counted(report.files, 'file')}"
        click.echo(f"{summary[0].upper()}{summary[1:]}.")


def age(timestamp: str | None) -> str:
    try:
        seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp or "")).total_seconds()
    except ValueError:
        return "undated"
    return next((f"{int(seconds // size)}{unit} ago" for unit, size in AGES if seconds >= size), "just now")


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 1000:
            return f"{count:.{1 if count < 10 and unit != 'bytes' else 0}f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for the step that is under way, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    bars: dict[str, Any] = {}
    with ExitStack() as stack:

        def report(step: str, done: int, total: int) -> None:
            if step not in bars and done < total:
                from rich.console import Console
                from rich.progress import Progress as Bar

                stack.close()
                bar = stack.enter_context(Bar(console=Console(stderr=True), transient=True, redirect_stdout=False))
                bars[step] = bar, bar.add_task(step)
            if step in bars:
                bars[step][0].update(bars[step][1], completed=done, total=total)
            if done >= total:
                stack.close()

        yield report
