"""`sessionsearch query`."""

import sys
from typing import Any

import click

from sessionsearch.cli.options import filter_options, json_option, nothing_found, open_store
from sessionsearch.cli.output import print_json, say
from sessionsearch.errors import QueryTooLongError


@click.command("query", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option(
    "--mode",
    type=click.Choice(["hybrid", "keyword", "semantic"], case_sensitive=False),
    default="hybrid",
    help="Search by words and meaning (the default), or by one of them.",
)
@click.option("--limit", type=int, default=10, show_default=True, help="How many hits.")
@click.option("--rerank", is_flag=True, help="Reorder with a cross-encoder. Needs the extra 'models'.")
@filter_options
@click.option("--batch", is_flag=True, help="Read one query per line from stdin.")
@json_option
def query_command(words: tuple[str, ...], batch: bool, as_json: bool, **options: Any) -> None:
    """Search every archived session.

    Any text is a query. A phrase in double quotes must occur exactly: '"connection refused" redis'.
    """
    # A query may start with a dash, but beside other words that is more likely a mistyped option.
    dashed = [word for word in words if word.startswith("--") and " " not in word]
    if dashed and len(words) + batch > 1 and "--" not in sys.argv:
        raise click.UsageError(f"No such option: {dashed[0]}. To search for it, put the text after --.")
    if batch == bool(words):
        raise click.UsageError("Give either TEXT or --batch.")
    history = open_store()
    found = failed = False
    asked = []
    for line in sys.stdin if batch else [" ".join(words)]:
        text = line.rstrip("\n").lstrip("\ufeff").encode(errors="replace").decode()
        asked.append(text)
        try:
            hits = history.query(text, **options)
        except QueryTooLongError as error:
            if not batch:
                raise
            say(f"sessionsearch: {error}")
            hits, failed = [], True
        found |= bool(hits)
        if as_json:
            print_json({"query": text, "hits": hits})
        elif hits:
            from sessionsearch.cli.hits import render_hits

            click.echo(render_hits(history, hits) + "\n" * batch)
    if failed:
        raise click.exceptions.Exit(2)
    if not found:
        from sessionsearch.search.query import QUOTED

        hint = " Text in double quotes must occur exactly; try it without them."
        nothing_found(history, "Nothing found." + hint * any(map(QUOTED.search, asked)))
