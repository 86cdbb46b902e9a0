"""A small picture of a store: sessions over time, and compactions by project."""

from collections import Counter
from datetime import date, timedelta
from math import ceil
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from sessionsearch.cli.output import styled
from sessionsearch.model import Session
from sessionsearch.wording import counted, local_time, project_name

if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch

LEVELS = "▁▂▃▄▅▆▇█"
COLUMNS, FEWEST_COLUMNS = 60, 30
LONGEST_BAR = 30
MOST_PROJECTS = 5
NAME_CHARACTERS = 24
LABEL_WIDTH = 11


def activity_picture(history: "SessionSearch") -> str:
    sessions = history.sessions()
    parts = {"Activity": _over_time(sessions), "Compacted": _by_project(sessions)}
    return "\n".join(
        styled(label.ljust(LABEL_WIDTH), bold=True) + ("\n" + " " * LABEL_WIDTH).join(lines)
        for label, lines in parts.items()
        if lines
    )


def _over_time(sessions: list[Session]) -> list[str]:
    """Each session counts where it was last active."""
    today = date.today()
    ages = [max((today - ended.date()).days, 0) for session in sessions if (ended := local_time(session.ended))]
    if not ages:
        return []
    days = ceil((max(ages) + 1) / COLUMNS)
    counts = Counter(age // days for age in ages)
    width, peak = max(max(counts) + 1, FEWEST_COLUMNS), max(counts.values())
    line = "".join(
        styled(LEVELS[ceil(len(LEVELS) * counts[column] / peak) - 1], fg="cyan")
        if counts[column]
        else styled("·", dim=True)
        for column in reversed(range(width))
    )
    first = today - timedelta(days=min(width * days, today.toordinal()) - 1)
    axis = first.isoformat().ljust(width - len("today")) + "today"
    scale = f"{LEVELS[-1]} is {counted(peak, 'session')} in {counted(days, 'day')}"
    return [line, styled(axis, dim=True), styled(scale, dim=True)]


def _by_project(sessions: list[Session]) -> list[str]:
    counts: Counter[str] = Counter()
    for session in sessions:
        counts[session.project] += session.compactions
    compacted = (+counts).most_common()
    namesakes = Counter(project_name(project) for project, _ in compacted)
    ranked = [(_name(project, namesakes), count) for project, count in compacted]
    shown, others = ranked[:MOST_PROJECTS], ranked[MOST_PROJECTS:]
    width = max((_cells(name) for name, _ in shown), default=0)
    lines = []
    for name, count in shown:
        bar = "■" * min(count, ceil(LONGEST_BAR * count / shown[0][1]))
        lines.append(f"{name}{' ' * (width - _cells(name))}  {styled(bar, fg='magenta')} {count:,}")
    if others:
        rest = f"and {sum(count for _, count in others):,} in {counted(len(others), 'other project')}"
        lines.append(styled(rest, dim=True))
    return lines


def _name(project: str, namesakes: Counter[str]) -> str:
    name = project_name(project)
    if namesakes[name] > 1:
        name = f"{PureWindowsPath(project).parent.name}/{name}"
    return name[-NAME_CHARACTERS:] or "(none)"


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
