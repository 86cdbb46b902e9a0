"""`sessionsearch note`."""

import click

from sessionsearch.cli.options import json_option, open_store
from sessionsearch.cli.output import print_json, say, styled
from sessionsearch.markdown import note_line
from sessionsearch.wording import project_name

project_option = click.option("--project", default=".", metavar="NAME|DIR", help="By default the current one.")


@click.group("note")
def note_command() -> None:
    """Write down decisions that every resume prompt will carry."""


@note_command.command("add")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@project_option
@click.option("--global", "everywhere", is_flag=True, help="For all projects.")
@json_option
def add(words: tuple[str, ...], project: str, everywhere: bool, as_json: bool) -> None:
    """Add one point."""
    if everywhere and project != ".":
        raise click.UsageError("A note is either --global or for one --project.")
    note = open_store().add_note(" ".join(words), project=None if everywhere else project)
    if as_json:
        print_json(note)
    else:
        click.echo(f"Added {note.id} to {project_name(note.project) if note.project else 'all projects'}.")


@note_command.command("list")
@project_option
@click.option("--all", "everything", is_flag=True, help="The notes of every project.")
@click.option("--markdown", is_flag=True, help="As a section for AGENTS.md.")
@json_option
def list_notes(project: str, everything: bool, markdown: bool, as_json: bool) -> None:
    """List a project's notes and the global ones, oldest first."""
    notes = open_store().notes(None if everything else project)
    if as_json:
        print_json(notes)
    elif markdown and notes:
        click.echo("## Decisions\n\n" + "".join(map(note_line, notes)), nl=False)
    else:
        for note in notes:
            owner = project_name(note.project) if note.project else "global"
            click.echo(f"{styled(note.id, fg='yellow')}  {note.created[:10]}  {styled(owner, fg='cyan')}  {note.text}")
    if not notes:
        say('No notes here yet. Add one: sessionsearch note add "TEXT"')
        raise click.exceptions.Exit(1)


@note_command.command("remove")
@click.argument("note_id", metavar="ID")
def remove(note_id: str) -> None:
    """Remove a note."""
    note = open_store().remove_note(note_id)
    click.echo(f"Removed {note.id}: {note.text}")
