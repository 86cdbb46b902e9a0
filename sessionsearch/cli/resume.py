"""`sessionsearch resume`."""

from pathlib import Path

import click
import msgspec

from sessionsearch.cli.options import about_option, chosen_session, open_store, session_argument
from sessionsearch.cli.output import say
from sessionsearch.recovery import RESUME_TOKENS
from sessionsearch.wording import CLIENTS
from sessionsearch.writing import write_atomically


@click.command("resume")
@session_argument
@about_option
@click.option(
    "--budget", type=int, default=RESUME_TOKENS, show_default=True, metavar="TOKENS", help="At three bytes each."
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["markdown", "json", "anthropic", "openai"], case_sensitive=False),
    default="markdown",
    help="The last two are request fragments with cache breakpoints.",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write this file instead.")
@click.option("--prefix-only", is_flag=True, help="Only the fixed instructions, the same for every session.")
@click.option("--launch", type=click.Choice(CLIENTS), help="Open a new session of this agent with it.")
def resume_command(
    session: str | None,
    about: str | None,
    budget: int,
    layout: str,
    as_json: bool,
    output: Path | None,
    prefix_only: bool,
    launch: str | None,
) -> None:
    """Build a prompt that carries a session on, in any agent."""
    from sessionsearch.recovery import providers
    from sessionsearch.recovery.resume import prefix_only_prompt

    history = open_store()
    if prefix_only and launch:
        raise click.UsageError("--launch needs the whole prompt.")
    if prefix_only:
        prompt = prefix_only_prompt(history.resume_prefix())
    else:
        prompt = history.resume(chosen_session(history, session), budget=budget, about=about)
    layouts = {"json": lambda prompt: prompt, "anthropic": providers.for_anthropic, "openai": providers.for_openai}
    shaped = layouts.get("json" if as_json and layout == "markdown" else layout)
    text = msgspec.json.encode(shaped(prompt)).decode() + "\n" if shaped else prompt.text
    if output:
        write_atomically(output.resolve(), [text.encode()])
        say(f"Wrote about {prompt.tokens:,} tokens to {output}.")
    if launch:
        from sessionsearch.handover.launching import launch_agent

        raise click.exceptions.Exit(launch_agent(history, launch, prompt))
    if not output:
        click.echo(text, nl=False)
