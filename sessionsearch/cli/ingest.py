"""`sessionsearch ingest`."""

import click

from sessionsearch.cli.options import json_option, open_store
from sessionsearch.cli.output import present, print_json, say
from sessionsearch.errors import SessionSearchError


@click.command("ingest")
@click.argument("paths", nargs=-1, type=click.Path(path_type=str, readable=False))
@click.option("--rebuild", is_flag=True, help="Make the index afresh from the archive alone.")
@click.option("--model", metavar="NAME|DIR", help="Switch to a sentence-transformers model, or back to 'default'.")
@json_option
def ingest_command(paths: tuple[str, ...], rebuild: bool, model: str | None, as_json: bool) -> None:
    """Archive and index transcripts.

    Without PATHS, it reads every known agent's folders and those that were ingested before. A path
    can also be another machine's archive.db, or a raw export here or at s3://BUCKET/FOLDER.
    """
    report = open_store().ingest(*paths, rebuild=rebuild, model=model)
    if as_json:
        print_json(report)
    else:
        present(report)
    if paths and not report.files and (report.unreadable or not report.warnings):
        raise SessionSearchError("no transcript was archived from " + ", ".join(paths))
    if not (report.files or rebuild or as_json):
        say("No transcripts were found in the agents' folders. Name some: sessionsearch ingest PATH")
