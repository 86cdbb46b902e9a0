"""`sessionsearch status`."""

import click

from sessionsearch.cli.options import json_option, open_store
from sessionsearch.cli.output import counted, print_json, say, size, styled


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Say what the store holds."""
    status = open_store().status()
    if as_json:
        print_json(status)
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
        "Sources": ("\n" + " " * 11).join(map(click.format_filename, status.sources)),
    }
    click.echo("\n".join(f"{styled(name.ljust(10), bold=True)} {value}" for name, value in rows.items() if value))
    if not status.files:
        say("The store is empty. Run `sessionsearch ingest` to archive your transcripts.")
