"""`sessionsearch demo`."""

import tempfile
from pathlib import Path

import click

from sessionsearch.cli.hits import render_hits
from sessionsearch.cli.output import present, progress_bars, say, styled


@click.command("demo")
def demo_command() -> None:
    """Try it on a few invented sessions, in a temporary store."""
    from sessionsearch.api import SessionSearch
    from sessionsearch.sample import write_sample

    with (
        tempfile.TemporaryDirectory() as folder,
        progress_bars() as progress,
        SessionSearch(Path(folder, "store"), progress=progress, warn=say) as history,
    ):
        _typed("ingest")
        # Unlike `ingest`, this does not stop to fetch and prepare the model. Queries use it if it is here.
        present(history.catch_up([write_sample(Path(folder, "transcripts"))], seconds=60))
        for text in ("why were customers billed twice?", "SQLITE_BUSY"):
            _typed(f'query "{text}" --limit 2')
            click.echo(render_hits(history, history.query(text, limit=2)))
        compacted = next(session for session in history.sessions() if session.compactions)
        recovery = history.recover(compacted.session_id)
        click.echo(f"\nCompaction left the first session with only this:\n    {styled(recovery.summary, italic=True)}")
        _typed(f"recover {compacted.session_id[:8]}")
        click.echo(recovery.text)
    click.echo("That store is gone again. For your own history, run: " + styled("sessionsearch ingest", bold=True))


def _typed(command: str) -> None:
    click.echo(styled(f"\n$ sessionsearch {command}", fg="blue", bold=True))
