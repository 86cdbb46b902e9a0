"""The command line. A command's module, and all that it needs, is imported only when it runs."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from sessionsearch.errors import NotFoundError, SessionSearchError

COMMANDS = {
    "Start here": {"demo": "demo", "install": "install", "ingest": "ingest"},
    "Search": {"query": "query", "show": "show", "list": "listing", "browse": "browse"},
    "Carry on": {"recover": "recover", "resume": "resume", "recap": "recover", "note": "note", "handover": "handover"},
    "Look after the store": {
        "status": "status",
        "watch": "watch",
        "verify": "archive",
        "restore": "archive",
        "export": "export",
        "forget": "forget",
    },
    "For agents": {"mcp": "mcp", "hook": "hook", "uninstall": "install"},
}
"""Each command's module, by heading. The command itself is called NAME_command there."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for group in COMMANDS.values() for name in group]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for group in COMMANDS.values():
            if cmd_name in group:
                command: click.Command = getattr(import_module(f"{__name__}.{group[cmd_name]}"), f"{cmd_name}_command")
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                commands = {name: self.get_command(ctx, name) for name in group}
                formatter.write_dl([(name, c.get_short_help_str(70)) for name, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> None:
        from sessionsearch.cli.output import say

        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        except (SessionSearchError, OSError) as error:
            say(f"sessionsearch: {error}")
            ctx.exit(1 if isinstance(error, NotFoundError) else 2)
        except (KeyboardInterrupt, click.Abort):
            say("Stopped.")
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"max_content_width": 100})
@click.version_option(package_name="sessionsearch", message="%(package)s %(version)s")
def sessionsearch() -> None:
    """Archive and search coding-agent transcripts, and recover what compaction lost.

    Exit status: 0 found, 1 nothing found, 2 error.
    """


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline=None if stream is sys.stdin else "\n")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to repay starting a pool
    try:
        sessionsearch(prog_name="sessionsearch")
    finally:
        gc.freeze()  # or Python would take every module apart before it exits
