"""`sessionsearch watch`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from sessionsearch.cli.options import open_store
from sessionsearch.cli.output import present, say, titled
from sessionsearch.errors import SessionSearchError
from sessionsearch.model import Session
from sessionsearch.wording import project_name, short_id

if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch


@click.command("watch")
@click.option("--on-handover", metavar="COMMAND", help="A shell command, run in the worktree of each new hand-over.")
@click.option(
    "--idle-minutes",
    type=click.FloatRange(0, 100_000),
    metavar="N",
    help="How long a session rests before its recap. By default recap_idle_minutes, which is 30.",
)
@click.option(
    "--project",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Hand-overs and recaps of one project only. Everything is still archived.",
)
def watch_command(on_handover: str | None, idle_minutes: float | None, project: str | None) -> None:
    """Keep the archive current, and recap resting sessions."""
    from sessionsearch import watching

    history = open_store()
    present(history.ingest())
    project = project and history.project(project)
    idle_minutes = history.settings.recap_idle_minutes if idle_minutes is None else idle_minutes
    recaps = watching.Recaps(history, idle_minutes, started=datetime.now(UTC), project=project)
    opener = watching.Opener(history, on_handover, project) if on_handover else None
    say("Watching. Stop with Ctrl-C.")
    for _ in watching.changes(history, idle_minutes * 60 / 4, say):
        try:
            if opener and (opener.is_running or opener.open_next()):
                continue  # the command may be using this terminal
            for session in recaps.due() if history.settings.auto_recap else ():
                _print_recap(history, session)
        except (SessionSearchError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            say(f"sessionsearch: {error}")


def _print_recap(history: "SessionSearch", session: Session) -> None:
    heading = titled(session.title, project_name(session.project), session.agent, short_id(session.session_id))
    click.echo(f"\n{heading}\n{history.recap(session.session_id).text}")
