"""`sessionsearch show`."""

from itertools import chain
from typing import TYPE_CHECKING

import click

from sessionsearch import markdown
from sessionsearch.cli.hits import reopening
from sessionsearch.cli.options import chosen_session, complete_session, json_option, open_store
from sessionsearch.cli.output import age, print_json, print_long, say, size, styled, titled
from sessionsearch.index.ids import parse_ref
from sessionsearch.model import KINDS, Event
from sessionsearch.wording import project_name

if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch

NEIGHBOUR_CHARACTERS = 600
AROUND_PASSAGE = 3000
BATCH = 4000
"""So many events are in memory at a time."""


@click.command("show")
@click.argument("target", metavar="[REF|SESSION]", required=False, shell_complete=complete_session)
@click.option("--context", type=click.IntRange(0), default=3, show_default=True, help="Events on each side of a REF.")
@click.option("--full", is_flag=True, help="Shorten nothing around a REF.")
@click.option("--brief", is_flag=True, help="Of a SESSION, only user messages, notices and thinking.")
@json_option
def show_command(target: str | None, context: int, full: bool, brief: bool, as_json: bool) -> None:
    """Print a passage with its surroundings, or a session as Markdown."""
    history = open_store()
    if target and parse_ref(target):
        _show_passage(history, target, context, full=full, as_json=as_json)
        return
    name = chosen_session(history, target)
    session = history.session(name)
    kinds = markdown.BRIEF if brief else KINDS
    if as_json:
        print_json({"session": session, "events": history.events(name, kinds=kinds)})
    elif brief:
        print_long([text := history.transcript(name, brief=True).rstrip()])
        if (raw := history.raw_size(session)) > (shown := len(text.encode())):
            say(f"{size(shown)} of {size(raw)}: {1 - shown / raw:.1%} smaller than the raw transcript")
    else:
        batches = (history.events(name, offset=start, limit=BATCH) for start in range(0, session.events, BATCH))
        print_long(markdown.render_session(session, chain.from_iterable(batches)))


def _show_passage(history: "SessionSearch", ref: str, context: int, *, full: bool, as_json: bool) -> None:
    excerpt = history.show(ref, context=context)
    if as_json:
        print_json(excerpt)
        return
    session = excerpt.session
    facts = project_name(session.project), session.agent, age(excerpt.event.timestamp), session.session_id
    blocks = [titled(session.title, *facts)]
    for event in (*excerpt.before, excerpt.event, *excerpt.after):
        is_focus = event is excerpt.event
        start, end = (
            (excerpt.start - AROUND_PASSAGE, excerpt.end + AROUND_PASSAGE) if is_focus else (0, NEIGHBOUR_CHARACTERS)
        )
        blocks.append(_block(event, event.text if full else markdown.part(event.text, start, end), is_focus=is_focus))
    if session.session_id:
        blocks.append(styled(f"↳ {reopening(history, session)}", dim=True))
    print_long(["\n\n".join(blocks)])


def _block(event: Event, text: str, *, is_focus: bool) -> str:
    heading = styled(markdown.label(event), fg="yellow" if is_focus else "green", bold=is_focus)
    body = [f"    {styled(line, dim=not is_focus)}".rstrip() for line in text.split("\n")]
    return "\n".join([f"{'▶' if is_focus else ' '} {heading}  {styled(event.ref, dim=True)}", *body]).rstrip()
