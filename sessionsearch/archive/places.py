"""Which repository each working directory belonged to, as only the machine that ran the agent could see."""

from typing import NamedTuple

from sessionsearch.archive.files import Archive


class Place(NamedTuple):
    repository: str
    worktree: str
    remote: str


def all_places(archive: Archive) -> dict[tuple[str, str], Place]:
    """Places by machine and working directory."""
    return {(row[0], row[1]): Place(*row[2:]) for row in archive.db.execute("SELECT * FROM places")}


def find_place(archive: Archive, machine: str, cwd: str) -> Place | None:
    row = archive.db.execute("SELECT * FROM places WHERE machine = ? AND cwd = ?", (machine, cwd)).fetchone()
    return Place(*row[2:]) if row else None


def add_place(archive: Archive, machine: str, cwd: str, place: Place) -> None:
    with archive.writing():
        archive.db.execute("INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?)", (machine, cwd, *place))
