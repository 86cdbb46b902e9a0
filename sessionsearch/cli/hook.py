"""`sessionsearch hook`. `__main__` runs it without click, so this is what `--help` shows."""

import click


@click.command("hook")
@click.argument("agent", default="", metavar="[claude|codex]")
@click.argument("store", default="")
def hook_command(agent: str, store: str) -> None:
    """Answer an agent's hook event, given as JSON on stdin.

    `install` sets this up. It always exits 0; `status` shows its last error.
    """
    from sessionsearch import hooks

    hooks.run(agent, store)
