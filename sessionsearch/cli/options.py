"""What several commands share: the store, and common options."""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NoReturn

import click

from sessionsearch.cli.output import progress_bars, say
from sessionsearch.model import KINDS

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from sessionsearch.api import SessionSearch

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
about_option = click.option("--about", metavar="TEXT", help="Add the best passages on this from any session.")


def open_store() -> "SessionSearch":
    """The user's store, closed when the command ends."""
    from sessionsearch.api import SessionSearch

    context = click.get_current_context()
    return context.with_resource(SessionSearch(progress=context.with_resource(progress_bars()), warn=say))


def complete_session(context: click.Context, parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    from sessionsearch.api import SessionSearch

    with SessionSearch(catch_up=False, warn=lambda _: None) as history:
        return [
            CompletionItem(s.session_id, help=s.title) for s in history.sessions() if s.session_id.startswith(typed)
        ]


session_argument = click.argument("session", required=False, shell_complete=complete_session)


def chosen_session(history: "SessionSearch", typed: str | None) -> str:
    """The session that was named, or else the newest one here, which is then named on stderr."""
    if typed is not None:
        return typed
    session = history.session()
    say(f"Session {session.session_id} ({session.agent}): {session.title}")
    return session.session_id


def combined(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several of click's decorators as one."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


filter_options = combined(
    click.option("--session", metavar="ID", shell_complete=complete_session, help="An id or unique prefix."),
    click.option("--project", metavar="NAME|DIR", help="A project's name, or a folder in it, such as '.'."),
    click.option("--agent", metavar="NAME", help="One agent, such as claude or codex."),
    click.option(
        "--kind",
        multiple=True,
        metavar="KIND",
        shell_complete=lambda _, __, typed: [kind for kind in KINDS if kind.startswith(typed)],
        help=f"Any of {', '.join(KINDS)}. Repeatable.",
    ),
    click.option("--file", metavar="PATH", help="Sessions that read or changed this file."),
    click.option("--branch", metavar="NAME", help="A Git branch."),
    click.option("--since", metavar="WHEN", help="From this time: 2026-07-01, yesterday, 2w."),
    click.option("--until", metavar="WHEN", help="Up to and including this time."),
    click.option("--lost", is_flag=True, help="Only what a compaction dropped."),
)
"""They arrive as the keyword arguments of `Filters`."""


def nothing_found(history: "SessionSearch", message: str) -> NoReturn:
    if history.sessions(limit=1):
        say(message)
    else:
        say("The store is empty. Run `sessionsearch ingest` to archive your transcripts, or try `sessionsearch demo`.")
    raise click.exceptions.Exit(1)
