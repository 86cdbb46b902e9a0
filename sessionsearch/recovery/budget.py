"""Share out a prompt's bytes."""

from collections.abc import Sequence

from sessionsearch import marker
from sessionsearch.recovery.text import cut_middle, size

SHORTEST_CUT = 120


class Budget:
    """Hands out bytes in order of priority, and remembers what did not fit."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.omitted: list[str] = []

    def lines(self, heading: str, lines: Sequence[str], what: str, most: float = 1) -> set[str]:
        """Those of the lines, given in order of priority, that fit under a heading in a share of the room."""
        allowed, taken = int(self.room * most) - size(heading), set()
        for line in lines:
            if size(line) <= allowed:
                allowed -= size(line)
                taken.add(line)
        self.room -= size(heading + "".join(taken)) if taken else 0
        if missing := len(set(lines)) - len(taken):
            self.omitted.append(f"{missing} {what}")
        return taken

    def section(self, heading: str, lines: Sequence[str], what: str, most: float = 1, by: Sequence[str] = ()) -> str:
        """The heading and the lines that fit, in their own order. `by` is their priority, by default the last first."""
        taken = self.lines(heading, by or lines[::-1], what, most)
        return heading + "".join(line for line in dict.fromkeys(lines) if line in taken) if taken else ""

    def quotation(self, heading: str, text: str, what: str, most: float) -> str:
        if not text:
            return ""
        quoted = "> " + "\n> ".join(line for line in marker.defused(text).splitlines() if line.strip())
        allowed = int(self.room * most) - size(heading) - 1
        if size(quoted) > allowed:
            self.omitted.append(f"the middle of {what}" if allowed >= SHORTEST_CUT else what)
            if allowed < SHORTEST_CUT:
                return ""
        section = f"{heading}{cut_middle(quoted, allowed)}\n"
        self.room -= size(section)
        return section
