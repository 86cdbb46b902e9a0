"""`sessionsearch export`."""

import sys
from typing import Any, get_args

import click

from sessionsearch.cli.options import filter_options, json_option, nothing_found, open_store
from sessionsearch.cli.output import print_json, say
from sessionsearch.export import Format
from sessionsearch.wording import counted


@click.command("export")
@click.option(
    "--format",
    type=click.Choice(get_args(Format), case_sensitive=False),
    default="parquet",
    show_default=True,
    help="A dataset of sessions, events and compactions; a file per session; or the same tables as JSON Lines.",
)
@click.option(
    "--to",
    metavar="DIR|s3://BUCKET/FOLDER",
    type=click.Path(readable=False),
    help="Where to write. Without it, --format jsonl prints the events.",
)
@click.option("--raw", is_flag=True, help="Add the original bytes and the notes, unmasked, for `ingest` to read.")
@filter_options
@json_option
def export_command(format: Format, to: str | None, raw: bool, as_json: bool, **filters: Any) -> None:
    """Write history as Parquet, Markdown or JSON Lines, or back it up.

    Secrets are masked, except in what --raw adds. With --raw and no filter, the export is a complete backup.
    """
    if not to and (format != "jsonl" or raw):
        raise click.UsageError("Say where to write: --to DIR.")
    history = open_store()
    if to:
        report = history.export(to, format=format, raw=raw, **filters)
    else:
        report = history.stream_events(sys.stdout.buffer, **filters)
    if to and as_json:
        print_json(report)
    elif to and report.files:
        counts = f"{counted(report.sessions, 'session')} and {counted(report.events, 'event')}"
        click.echo(f"Exported {counts} to {click.format_filename(to)}.")
    if report.raw_files or report.notes:
        originals = f"{counted(report.raw_files, 'whole original file')} and {counted(report.notes, 'note')}"
        say(f"raw/ holds {originals}, unmasked: any secret that a session saw is in it.")
    if not (report.files or report.events):
        nothing_found(history, "Nothing matches, so nothing was written.")
