"""`sessionsearch verify` and `restore`."""

from pathlib import Path

import click

from sessionsearch.cli.options import chosen_session, complete_session, json_option, nothing_found, open_store
from sessionsearch.cli.output import counted, print_json, say, size
from sessionsearch.errors import DamagedError


@click.command("verify")
@json_option
def verify_command(as_json: bool) -> None:
    """Check the archive, and mend it from sources that still exist."""
    result = open_store().verify()
    if as_json:
        print_json(result)
    else:
        for line in (*(f"mended: {name}" for name in result.mended), *(f"damaged: {name}" for name in result.damaged)):
            say(line)
    if result.damaged:
        raise DamagedError(f"{counted(len(result.damaged), 'fault')} could not be mended")
    if not as_json:
        click.echo(f"All {size(result.raw_bytes)} in {counted(result.files, 'file')} read back whole.")


@click.command("restore")
@click.argument("sessions", nargs=-1, shell_complete=complete_session)
@click.option("--all", "everything", is_flag=True, help="Every session.")
@click.option("--to", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@json_option
def restore_command(sessions: tuple[str, ...], everything: bool, to: Path, as_json: bool) -> None:
    """Write original files back, byte for byte.

    They are not masked. Earlier versions of a rewritten file are written beside it as NAME.~1~, NAME.~2~...
    """
    if sessions and everything:
        raise click.UsageError("Give either SESSIONS or --all.")
    history = open_store()
    paths = history.restore(*(sessions or ([] if everything else [chosen_session(history, None)])), to=to)
    if as_json:
        print_json(paths)
    elif paths:
        click.echo(f"Restored {counted(len(paths), 'file')} to {click.format_filename(to)}.")
    if not paths:
        nothing_found(history, "Nothing to restore.")
