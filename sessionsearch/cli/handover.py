"""`sessionsearch handover`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sessionsearch.cli.options import about_option, chosen_session, json_option, open_store, session_argument
from sessionsearch.cli.output import print_json, say
from sessionsearch.errors import NotFoundError
from sessionsearch.recovery import RESUME_TOKENS

if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch

SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")


@click.command("handover")
@session_argument
@about_option
@click.option(
    "--budget", type=int, default=RESUME_TOKENS, show_default=True, metavar="TOKENS", help="For the whole file."
)
@click.option("--cancel", is_flag=True, help="Disarm the hand-over that waits in this worktree.")
@json_option
def handover_command(session: str | None, about: str | None, budget: int, cancel: bool, as_json: bool) -> None:
    """Hand a session over to the next one in its worktree.

    It writes resume-prompt.md in the store and prints its path. The next new or cleared session,
    in Claude Code or Codex, inherits it once.
    """
    from sessionsearch import wiring
    from sessionsearch.handover import arming, pending

    history = open_store()
    if cancel:
        if not (cancelled := pending.take(history.home, Path.cwd())):
            raise NotFoundError("no hand-over waits in this worktree")
        say(f"Cancelled the hand-over of {cancelled.session_id}.")
        return
    armed = arming.arm(
        history, chosen_session(history, session or _calling_session(history)), budget=budget, about=about
    )
    if as_json:
        print_json(armed)
    else:
        click.echo(armed.path)
    minutes = history.settings.handover_minutes
    say(f"The next new or cleared session in {armed.worktree} inherits it, if it starts within {minutes:g} minutes.")
    if not any(each.hooks for each in wiring.in_effect(Path(armed.worktree))):
        say("That needs the hooks, which are not wired yet: run `sessionsearch install`.")


def _calling_session(history: "SessionSearch") -> str | None:
    """An agent that runs this means its own session, even if another one here is newer."""
    for session_id in filter(None, map(os.environ.get, SESSION_VARIABLES)):
        with suppress(NotFoundError):
            return history.session(session_id).session_id
    return None
