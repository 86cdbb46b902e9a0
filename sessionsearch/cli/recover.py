"""`sessionsearch recover` and `recap`."""

import click
import msgspec

from sessionsearch.cli.options import chosen_session, json_option, open_store, session_argument
from sessionsearch.cli.output import print_json, say
from sessionsearch.marker import MOST_BYTES

llm_option = click.option(
    "--llm", metavar="COMMAND", help="Ask a program that reads a prompt on stdin, like 'claude -p'."
)


@click.command("recover")
@session_argument
@click.option("--max-bytes", type=int, default=MOST_BYTES, show_default=True, help="The most to print.")
@click.option("--compaction", type=click.IntRange(1), metavar="K", help="Which one, from 1. By default the last.")
@llm_option
@json_option
def recover_command(
    session: str | None, max_bytes: int, compaction: int | None, llm: str | None, as_json: bool
) -> None:
    """Print the facts that a compaction dropped."""
    history = open_store()
    recovery = history.recover(chosen_session(history, session), max_bytes=max_bytes, compaction=compaction, llm=llm)
    if as_json:
        print_json(recovery)
    else:
        click.echo(recovery.text, nl=False)
    if not recovery.facts:
        say("No lost fact was found that fits.")
        raise click.exceptions.Exit(1)


@click.command("recap")
@session_argument
@click.option("--style", type=click.Choice(["text", "line"]), default="text", help="'line' is at most 400 characters.")
@llm_option
@json_option
def recap_command(session: str | None, style: str, llm: str | None, as_json: bool) -> None:
    """Catch up on a session in a few sentences."""
    history = open_store()
    recap = history.recap(chosen_session(history, session), llm=llm)
    if as_json:
        print_json(msgspec.structs.asdict(recap) | ({"line": recap.line} if style == "line" else {}))
    elif style == "line":
        click.echo(recap.line)
    else:
        click.echo(recap.text.replace("\n", "\n\n"))
