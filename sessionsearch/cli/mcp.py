"""`sessionsearch mcp`."""

import click


@click.command("mcp")
def mcp_command() -> None:
    """Serve search and recovery to an agent, over stdio."""
    from sessionsearch.api import SessionSearch
    from sessionsearch.cli.output import say
    from sessionsearch.mcp_server import server

    with SessionSearch(warn=say) as history:
        server(history).run()
