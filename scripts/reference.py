"""Print docs/commands.md, from the commands' own help."""

import click

from sessionsearch.cli import sessionsearch

INTRODUCTION = """\
# Commands

This page is each command's `--help`, made by `python scripts/reference.py > docs/commands.md`.

- The exit status is 0 if something was found, 1 if nothing was, 2 on an error, and 130 after Ctrl-C.
- Results go to stdout; progress and warnings to stderr.
- SESSION is an id, a unique prefix, or `SESSION/SUBAGENT`. Left out, it is the newest session with real work in the \
current worktree, else in its project, and stderr names the choice.
- `--json` prints what the [Python API](python.md) returns, under the same names."""


def sections(context):
    for name in context.command.list_commands(context):
        command = context.command.get_command(context, name)
        inner = click.Context(command, context, name, terminal_width=100)
        if isinstance(command, click.Group):
            yield from sections(inner)
        else:
            yield f"## {inner.command_path.partition(' ')[2]}\n\n```text\n{command.get_help(inner)}\n```"


if __name__ == "__main__":
    print(INTRODUCTION, *sections(click.Context(sessionsearch, info_name="sessionsearch")), sep="\n\n")
