"""`sessionsearch list`."""

import shutil
import sys
from typing import Any

import click

from sessionsearch.cli.options import filter_options, json_option, nothing_found, open_store
from sessionsearch.cli.output import age, print_json, print_long, styled
from sessionsearch.model import Session
from sessionsearch.wording import project_name, short_id


@click.command("list")
@click.option("--limit", type=click.IntRange(1), help="Only the newest so many.")
@click.option("--subagents", is_flag=True, help="List each subagent too.")
@filter_options
@json_option
def list_command(as_json: bool, **options: Any) -> None:
    """List sessions, the most recently active first."""
    history = open_store()
    sessions = history.sessions(**options)
    if as_json:
        print_json(sessions)
    elif sessions:
        print_long([_table(sessions)])
    if not sessions:
        nothing_found(history, "No session matches.")


def _table(sessions: list[Session]) -> str:
    rows = [
        (
            short_id(s.session_id) + (f"/{short_id(s.subagent)}" if s.subagent else ""),
            age(s.ended),
            s.agent,
            project_name(s.project)[:24],
            f"✂{s.compactions}" if s.compactions else "",
        )
        for s in sessions
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths), 20) if sys.stdout.isatty() else None
    colours = "yellow", None, None, "cyan", "magenta"
    lines = []
    for row, session in zip(rows, sessions, strict=True):
        cells = [
            styled(cell.ljust(width), fg=fg) for cell, width, fg in zip(row, widths, colours, strict=True) if width
        ]
        title = session.title if room is None or len(session.title) <= room else session.title[: room - 1] + "…"
        lines.append("  ".join([*cells, title]).rstrip())
    return "\n".join(lines)
