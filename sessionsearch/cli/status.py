"""`sessionsearch status`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from sessionsearch.cli.activity import activity_picture
from sessionsearch.cli.options import json_option, open_store
from sessionsearch.cli.output import age, print_json, say, size, styled
from sessionsearch.wording import CLIENTS, counted

if TYPE_CHECKING:
    from sessionsearch.hooks.runs import HookRun
    from sessionsearch.wiring import Wiring

NEXT_LINE = "\n" + " " * 11


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Say what the store holds, and how the agents are wired to it."""
    from sessionsearch import wiring
    from sessionsearch.handover import pending
    from sessionsearch.hooks.runs import last_runs

    history = open_store()
    status, runs, waiting = history.status(), last_runs(history.home), pending.waiting(history.home)
    wired = wiring.in_effect(Path.cwd())
    if as_json:
        handovers = [{"session_id": each.session_id, "worktree": each.worktree, "path": each.path} for each in waiting]
        print_json(msgspec.structs.asdict(status) | {"wiring": wired, "hooks": runs, "handovers": handovers})
        return
    agents = ", ".join(f"{count:,} {agent}" for agent, count in status.agents.items())
    model = "all-MiniLM-L6-v2 as a word table" if status.model == "default" else status.model
    rows = {
        "Store": status.home,
        "Sessions": f"{status.sessions:,} in {counted(status.projects, 'project')}" + (f": {agents}" if agents else ""),
        "Events": f"{status.events:,}, with {counted(status.compactions, 'compaction')}",
        "Notes": f"{status.notes:,}" if status.notes else "",
        "Archive": f"{size(status.raw_bytes)} from {counted(status.files, 'file')}, in {size(status.archive_bytes)}",
        "Index": size(status.index_bytes),
        "Bad lines": f"{status.bad_lines:,}, archived but not indexed" if status.bad_lines else "",
        "Model": model + (f"; {counted(status.unembedded, 'passage')} to embed" if status.unembedded else ""),
        "Sources": NEXT_LINE.join(map(click.format_filename, status.sources)),
        **{agent.capitalize(): NEXT_LINE.join(_wiring_lines(agent, wired, runs)) for agent in CLIENTS},
        "Hand-over": NEXT_LINE.join(f"{each.session_id} waits in {each.worktree}" for each in waiting),
    }
    click.echo("\n".join(f"{styled(name.ljust(10), bold=True)} {value}" for name, value in rows.items() if value))
    if picture := activity_picture(history):
        click.echo(picture)
    if not status.files:
        say("The store is empty. Run `sessionsearch ingest` to archive your transcripts.")


def _wiring_lines(agent: str, wired: "list[Wiring]", runs: "list[HookRun]") -> Iterator[str]:
    events: dict[str, HookRun | None] = {}
    lines = []
    for each in (each for each in wired if each.agent == agent):
        parts = [each.hooks and counted(len(each.hooks), "hook"), each.mcp and "MCP server", each.skill and "skill"]
        if found := ", ".join(part for part in parts if part):
            lines.append(f"{found}, for {each.project or 'the user'}")
        if each.problem:
            lines.append(styled(each.problem, fg="red"))
        events |= dict.fromkeys(each.hooks)
    yield from dict.fromkeys(lines) or [f"not wired: sessionsearch install {agent}"]
    events |= {run.event: run for run in runs if run.agent == agent and (run.event in events or run.last_error)}
    if agent == "codex" and events and not any(events.values()):
        yield "No hook has run yet. Codex needs them approved: enter /hooks there."
    for event, run in events.items():
        error = f"  error {age(run.last_error_at)}: {run.last_error}" if run and run.last_error else ""
        yield f"  {event:<17}{age(run.last_run) if run and run.last_run else 'never ran'}{styled(error, fg='red')}"
