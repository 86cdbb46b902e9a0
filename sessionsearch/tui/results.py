"""The list of hits or, where nothing is typed, of sessions with their recaps."""

import re
from collections.abc import Sequence

from rich.text import Text

from sessionsearch.model import Hit, Session
from sessionsearch.tui.backend import Backend
from sessionsearch.tui.listing import Block, Listing
from sessionsearch.tui.places import Place, recap_of
from sessionsearch.tui.text import (
    LOST,
    MATCH,
    dotted,
    fate,
    hanging,
    kind_label,
    one_line,
    project_of,
    spread,
    title_of,
    when,
    wrapped,
)
from sessionsearch.wording import name_of

ROOMY_WIDTH, ROOMY_HEIGHT = 60, 16
SPACES = re.compile(r"\s+")
OPENING_REQUEST = re.compile(r"^“[^”]*”\s*")


class Results(Listing, can_focus=False):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self.rows: Sequence[Session | Hit] = ()
        self._recaps: dict[Session, str] = {}

    @property
    def place(self) -> Place | None:
        if not self.rows:
            return None
        row = self.rows[self.cursor]
        return Place.of(row)._replace(text=self._recaps.get(row, "")) if isinstance(row, Session) else Place.of(row)

    def show(self, rows: Sequence[Session | Hit], *, keep_cursor: bool) -> None:
        selected = _identity(self.rows[self.cursor]) if keep_cursor and self.rows else None
        self.rows = rows
        self.reset(len(rows), next((number for number, row in enumerate(rows) if _identity(row) == selected), 0))

    def extend(self, hits: Sequence[Hit]) -> None:
        """Add those that are new, and move nothing."""
        shown = [row for row in self.rows if isinstance(row, Hit)]
        self.rows = shown + [hit for hit in hits if not any(_is_same(hit, other) for other in shown)]
        self.count = len(self.rows)
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def draw(self, item: int, width: int) -> Block:
        row, is_roomy = self.rows[item], self.size.height >= ROOMY_HEIGHT
        space, most = [Text()] * (is_roomy and item > 0), 1 + is_roomy
        if isinstance(row, Session):
            facts = dotted(Text(f"✂ {row.compactions}" * bool(row.compactions), LOST), *_origin(row, row.ended, width))
            recap = wrapped(Text(self._recap(row), "dim"), width, most)
            return Block([spread(title_of(row), facts, width), *recap, *[Text()] * (most - len(recap))], space)
        label = dotted(kind_label(row.kind), fate(lost=row.lost, abandoned=row.abandoned))
        snippet = Text.assemble(label, "  ", _snippet(row, most * (width - 6) - label.cell_len))
        lines = hanging(wrapped(snippet, width - 2 * is_roomy, most))
        if item and self.rows[item - 1].session_id == row.session_id:
            return Block(lines)
        return Block([spread(title_of(row), dotted(*_origin(row, row.timestamp, width)), width), *lines], space)

    def _recap(self, session: Session) -> str:
        if session not in self._recaps:

            def arrived(recap: str) -> None:
                self._recaps[session] = recap
                self.redraw()

            self.backend.ask(self, name_of(session), lambda history: recap_of(history, session), arrived)
        recap = one_line(self._recaps.get(session, ""))
        # The request that it opens with is often the title again.
        return OPENING_REQUEST.sub("", recap) if recap[1:21] == session.title[:20] else recap


def _identity(row: Session | Hit) -> str:
    return row.ref if isinstance(row, Hit) else name_of(row)


def _is_same(hit: Hit, other: Hit) -> bool:
    return hit.ref == other.ref or hit.text in other.text or other.text in hit.text


def _origin(row: Session | Hit, time: str | None, width: int) -> tuple[Text, str, str]:
    project = project_of(row.project)
    project.truncate(width // 5, overflow="ellipsis")
    return project, row.agent if row.session_id and width >= ROOMY_WIDTH else "", when(time)


def _snippet(hit: Hit, room: int) -> Text:
    """The hit as one line, from a little before the stretch that holds the most different matches."""
    text, done = Text(), 0
    for first, last in (*hit.highlights, (len(hit.text), len(hit.text))):
        text.append(SPACES.sub(" ", hit.text[done:first]))
        text.append(SPACES.sub(" ", hit.text[max(first, done) : last]), MATCH)
        done = max(done, last)
    plain, lead = text.plain, room // 4

    def in_sight(start: int) -> int:
        return len({plain[s.start : s.end].lower() for s in text.spans if start <= s.start and s.end <= start + room})

    starts = [0, *(plain.find(" ", s.start - lead, s.start) + 1 or s.start for s in text.spans if s.start > lead)]
    start = max(starts, key=in_sight)
    return Text.assemble(("…" * bool(start), "dim"), text[start : start + room + lead])
