"""The `sessionsearch` command."""


def main() -> None:
    from sessionsearch.cli import run

    run()


if __name__ == "__main__":
    main()
