"""A session from start to end as one line, cut where it was compacted."""

from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from sessionsearch.model import Session
from sessionsearch.tui.places import Cut
from sessionsearch.tui.text import LOST, when


class Timeline(Widget):
    ALLOW_SELECT = False
    session: Session | None = None
    cuts: Sequence[Cut] = ()
    chosen: int | None = None
    position: int | None = None

    def show(self, session: Session, cuts: Sequence[Cut], *, position: int | None, chosen: int | None = None) -> None:
        """What precedes the `chosen` compaction, by default the last, is drawn as lost."""
        self.session, self.cuts, self.position, self.chosen = session, cuts, position, chosen
        self.refresh()

    def render(self) -> Text:
        if not self.session:
            return Text()
        start, end = (when(time, with_time=True) for time in (self.session.started, self.session.ended))
        width = max(self.size.width - len(start) - len(end) - 2, 2)
        last = max(self.session.events - 1, 1)

        def column(position: int) -> int:
            return min(position, last) * (width - 1) // last

        columns = [column(cut.position) for cut in self.cuts]
        lost = columns[-1 if self.chosen is None else self.chosen] if columns else 0
        cells = [("╍", LOST)] * lost + [("━", "green" if self.chosen is None else "dim")] * (width - lost)
        if self.chosen is not None:
            kept = columns[self.chosen + 1] if self.chosen + 1 < len(columns) else width
            cells[lost:kept] = [("━", "green")] * (kept - lost)
        for place in columns:
            cells[place] = "✂", f"bold {LOST}"
        if self.position is not None and column(self.position) not in columns:
            cells[column(self.position)] = "●", "blue"
        line = Text.assemble((start, "dim"), " ", *cells, " ", (end, "dim"))
        return Text.assemble(line, "\n", " " * (len(start) + 1), self._numbers(columns), no_wrap=True)

    def _numbers(self, columns: list[int]) -> Text:
        """Each under its cut, as far as there is room. The chosen one always has room."""
        labels: dict[int, Text] = {}
        for number in sorted(range(len(columns)), key=lambda number: number != self.chosen):
            label = Text(f" {number + 1} ", f"bold reverse {LOST}" if number == self.chosen else "dim")
            start = max(columns[number] - 1, 0)
            if all(start >= at + len(other) or start + len(label) <= at for at, other in labels.items()):
                labels[start] = label
        line = Text()
        for start in sorted(labels):
            line.pad_right(start - len(line))
            line.append(labels[start])
        return line
