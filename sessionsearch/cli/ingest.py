"""`sessionsearch ingest`."""

import click

from sessionsearch.cli.options import json_option, open_store
from sessionsearch.cli.output import counted, print_json, say, size
from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest.report import IngestReport

MOST_NAMED = 20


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
    present(report, as_json=as_json)
    if paths and not report.files and (report.unreadable or not report.warnings):
        raise SessionSearchError("no transcript was archived from " + ", ".join(paths))
    if not (report.files or rebuild or as_json):
        say("No transcripts were found in the agents' folders. Name some: sessionsearch ingest PATH")


def present(report: IngestReport, *, as_json: bool = False) -> None:
    if as_json:
        print_json(report)
        return
    for problems in ([f"not archived: {file}" for file in report.unreadable], report.warnings):
        for problem in problems[-MOST_NAMED:]:
            say(problem)
        if len(problems) > MOST_NAMED:
            say(f"and {len(problems) - MOST_NAMED:,} more; --json names them all")
    done = [
        report.changed and f"archived {size(report.new_bytes)} from {counted(report.changed, 'file')}",
        report.rewritten and f"kept the earlier version of {counted(report.rewritten, 'rewritten file')}",
        report.events and f"indexed {counted(report.events, 'event')}",
        report.vectors and f"embedded {counted(report.vectors, 'passage')}",
        report.bad_lines and f"passed over {counted(report.bad_lines, 'unreadable line')}",
    ]
    summary = ", ".join(part for part in done if part) or f"nothing new in {counted(report.files, 'file')}"
    click.echo(f"{summary[0].upper()}{summary[1:]}.")
