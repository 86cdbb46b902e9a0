"""`sessionsearch verify` and `restore`."""

from pathlib import Path

import click

from sessionsearch.cli.options import chosen_session, complete_session, json_option, nothing_found, open_store
from sessionsearch.cli.output import print_json, say, size
from sessionsearch.errors import DamagedError
from sessionsearch.masking import clean
from sessionsearch.wording import counted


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
@click.option("--to", type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option("--in-place", is_flag=True, help="Write to where the agent will resume it.")
@json_option
def restore_command(
    sessions: tuple[str, ...], everything: bool, to: Path | None, in_place: bool, as_json: bool
) -> None:
    """Write original files back, byte for byte.

    They are not masked, and never replace a different file. With --to, earlier versions of a rewritten file
    are written beside it as NAME.~1~, NAME.~2~...
    """
    if sessions and everything:
        raise click.UsageError("Give either SESSIONS or --all.")
    if in_place == bool(to):
        raise click.UsageError("Give either --to DIR or --in-place.")
    history = open_store()
    wanted = sessions or ([] if everything else [chosen_session(history, None)])
    paths = history.restore(*wanted, to=to) if to else history.restore_in_place(*wanted)
    if as_json:
        print_json(paths)
    elif paths and not to:
        click.echo("\n".join(f"In place: {clean(str(path))}" for path in paths))
    elif paths and to:
        click.echo(f"Restored {counted(len(paths), 'file')} to {click.format_filename(to)}.")
    if not paths:
        nothing_found(history, "Nothing to restore.")
