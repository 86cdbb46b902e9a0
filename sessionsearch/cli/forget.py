"""`sessionsearch forget`."""

import click

from sessionsearch.cli.options import complete_session, json_option, open_store
from sessionsearch.cli.output import print_json, say, size
from sessionsearch.errors import NotFoundError, SessionSearchError
from sessionsearch.forgetting import ForgetPlan
from sessionsearch.model import Session
from sessionsearch.wording import counted, project_name


@click.command("forget")
@click.argument("sessions", nargs=-1, shell_complete=complete_session)
@click.option("--project", metavar="NAME|DIR", help="Every session and note of a project.")
@click.option("--before", metavar="WHEN", help="Sessions that ended, and notes written, before this: 2026-07-01, 1y.")
@click.option("--copies/--no-copies", default=None, help="Whether to forget forks and hand-overs too.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and stop.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. Copies stay, unless --copies is given.")
@json_option
def forget_command(
    sessions: tuple[str, ...],
    project: str | None,
    before: str | None,
    copies: bool | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove sessions from the store for good.

    No later ingest or merge brings them back. The agents' own files, and exports, are left as they are.
    """
    if bool(sessions) == bool(project or before):
        raise click.UsageError("Give either SESSIONS, or --project, --before or both.")
    history = open_store()
    plan = history.plan_forget(*sessions, project=project, before=before)
    if as_json:
        print_json(plan)
    if not (plan.sessions or plan.notes):
        if not sessions:
            raise NotFoundError("nothing matches, so nothing was forgotten")
        say("Already forgotten.")
        return
    if not (as_json and (yes or dry_run)):
        say(_preview(plan))
    if dry_run:
        return
    if plan.copies and copies is None and not yes:
        copies = _ask("Forget the copies too?")
    what = _counts(len(plan.sessions) + len(plan.copies) * bool(copies), len(plan.notes))
    if not (yes or _ask(f"Forget {what}? This cannot be undone.")):
        say("Nothing was forgotten.")
        raise click.exceptions.Exit(1)
    history.forget(plan, copies=bool(copies))
    if not as_json:
        click.echo(f"Forgot {what}. The agents' own files were left as they are.")
    if plan.copies and not copies:
        kept = " ".join(copy.session.session_id for copy in plan.copies)
        say(f"Copies were kept. To take them: sessionsearch forget {kept}")


def _ask(question: str) -> bool:
    try:
        return click.confirm(question, err=True)
    except click.Abort as error:
        raise SessionSearchError("nothing was forgotten, as no answer came; --yes asks nothing") from error


def _counts(sessions: int, notes: int) -> str:
    return counted(sessions, "session") + (f" and {counted(notes, 'note')}" if notes else "")


def _preview(plan: ForgetPlan) -> str:
    sections = {
        f"To forget: {_counts(len(plan.sessions), len(plan.notes))}, {size(plan.raw_bytes)}": [
            *map(_line, plan.sessions),
            *(f"note {note.id}  {note.created[:10]}  {' '.join(note.text.split())}" for note in plan.notes),
        ],
        "These hold copies:": [f"{_line(copy.session)}  ({copy.reason})" for copy in plan.copies],
        "These mention an id and may quote from it; they stay unless you name them:": list(map(_line, plan.mentions)),
    }
    return "\n".join("\n  ".join([heading, *lines]) for heading, lines in sections.items() if lines)


def _line(session: Session) -> str:
    day = (session.ended or "undated")[:10]
    return "  ".join(filter(None, (session.session_id, day, project_name(session.project), session.title[:60])))
