"""The `sessionsearch` command."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:  # it runs before every tool call, so click stays out
        from sessionsearch import hooks

        hooks.run(*arguments[1:3])
        os._exit(0)  # all is written and closed, and the agent is waiting
    else:
        gc.set_threshold(200_000)  # imports and commands make many objects and almost no cycles
        from sessionsearch.cli import run

        run()


if __name__ == "__main__":
    main()
