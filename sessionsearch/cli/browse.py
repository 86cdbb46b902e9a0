"""`sessionsearch browse`."""

import sys
from typing import Any

import click

from sessionsearch.cli.options import filter_options, open_store
from sessionsearch.errors import SessionSearchError


@click.command("browse")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@filter_options
def browse_command(words: tuple[str, ...], **filters: Any) -> None:
    """Search as you type, and see what each compaction dropped."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SessionSearchError("browse needs a terminal; in a pipe, use `query` or `list`")
    from sessionsearch.tui.app import Browser

    browser = Browser(" ".join(words), **filters)
    outcome = browser.run()
    if isinstance(outcome, SessionSearchError | OSError):
        raise outcome
    if outcome:
        raise click.exceptions.Exit(outcome(open_store()))
    if browser.return_code:  # Textual has printed the cause
        raise click.exceptions.Exit(2)
