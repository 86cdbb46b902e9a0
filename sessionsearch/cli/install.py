"""`sessionsearch install` and `uninstall`."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sessionsearch.cli.options import combined, open_store
from sessionsearch.cli.output import present, say
from sessionsearch.errors import SessionSearchError
from sessionsearch.wording import CLIENTS

if TYPE_CHECKING:
    from sessionsearch.wiring.documents import Change


wiring_options = combined(
    click.argument("agents", nargs=-1, type=click.Choice(CLIENTS, case_sensitive=False), metavar="[claude|codex]"),
    click.option(
        "--project",
        is_flag=False,
        flag_value=".",
        metavar="[DIR]",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="For one project, by default the current one, rather than for the user.",
    ),
    click.option("--dry-run", is_flag=True, help="Show the changes, and make none."),
)


@click.command("install")
@wiring_options
def install_command(agents: tuple[str, ...], project: Path | None, dry_run: bool) -> None:
    """Wire sessionsearch into Claude Code and Codex.

    It adds hooks, an MCP server and a skill to each agent that is on this machine, or to those named,
    and then archives your transcripts.
    """
    from sessionsearch import wiring
    from sessionsearch.wiring.clients import client, is_present

    chosen = list(dict.fromkeys(agents)) or [agent for agent in CLIENTS if is_present(agent) or shutil.which(agent)]
    if not chosen:
        raise SessionSearchError("neither Claude Code nor Codex was found; name one: sessionsearch install claude")
    history = open_store()
    changes = [change for agent in chosen for change in wiring.installation(client(agent, project), history.home)]
    _make(changes, dry_run=dry_run)
    if dry_run:
        return
    click.echo(f"New sessions of {' and '.join(CLIENTS[agent] for agent in chosen)} will use sessionsearch.")
    if project:
        click.echo("The project's new settings name this machine's paths: keep them out of version control.")
    if "codex" in chosen:
        click.echo("Codex skips hooks until you approve them: start it, and enter /hooks.")
    present(history.ingest())


@click.command("uninstall")
@wiring_options
def uninstall_command(agents: tuple[str, ...], project: Path | None, dry_run: bool) -> None:
    """Take out what `install` added. The archive stays."""
    from sessionsearch import wiring
    from sessionsearch.wiring.clients import client

    clients = [client(agent, project) for agent in dict.fromkeys(agents or CLIENTS)]
    _make([change for each in clients for change in wiring.removal(each)], dry_run=dry_run)


def _make(changes: "Sequence[Change]", *, dry_run: bool) -> None:
    from sessionsearch.wiring.documents import apply

    if not dry_run:
        apply(changes)
    for change in changes:
        verb = "create" if change.before is None else "remove" if change.after is None else "update"
        name = click.format_filename(change.path)
        click.echo(f"Would {verb} {name}" if dry_run else f"{verb.capitalize()}d {name}")
        if dry_run and change.path.suffix != ".md":
            click.echo(_difference(change))
    if not changes:
        say("No settings need to change.")


def _difference(change: "Change") -> str:
    """Only the changed lines, and masked, as these files hold keys."""
    from difflib import unified_diff

    from sessionsearch.masking import clean

    before, after = ((data or b"").decode("utf-8-sig").splitlines() for data in (change.before, change.after))
    lines = list(unified_diff(before, after, n=0))[2:]
    return clean("".join(f"  {line}\n" for line in lines if not line.startswith("@@")))
