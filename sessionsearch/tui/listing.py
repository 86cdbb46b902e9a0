"""A scrolling list that only ever draws the items on screen, however many it has."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from sessionsearch.tui.text import console, indented, wrapped

MARGINS = 3
SCROLL_LINES = 3
MOST_CACHED = 2000
CURSOR = Text("▌ ", "blue")


class Block(NamedTuple):
    """An item as drawn. One with no lines is passed over."""

    lines: Sequence[Text]
    above: Sequence[Text] = ()
    """Space or a heading, which the cursor does not cover."""
    focus: int = 0
    """The line that matters most."""


class Spot(NamedTuple):
    item: int
    line: int
    """Negative in the lines above the item."""


class Listing(Widget, can_focus=True):
    """The view is held by one line and the row that it is on, so items may change height around it."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,ctrl+p,k", "move(-1)", show=False),
        Binding("down,ctrl+n,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("home,g", "edge(-1)", show=False),
        Binding("end,G", "edge(1)", show=False),
    ]

    class Moved(Message):
        """The cursor is on another item."""

    class Chosen(Message):
        """The item under the cursor was double-clicked."""

    def __init__(self, *, framed: bool = True) -> None:
        super().__init__(classes="pane" if framed else None)
        self.count = self.cursor = 0
        self.has_cursor = True
        self.placeholder = Text()
        self._blocks: dict[int, Block] = {}
        self._drawn_at = 0
        self._anchor: tuple[Spot | None, float] = Spot(0, 0), 0.5
        self._view: list[Spot] | None = None

    def draw(self, item: int, width: int) -> Block:
        raise NotImplementedError

    def reset(self, count: int, cursor: int = 0) -> None:
        self.count = count
        self.redraw()
        self.jump(cursor)

    def redraw(self, *items: int) -> None:
        """Draw these items again, or all of them."""
        for item in items or list(self._blocks):
            self._blocks.pop(item, None)
        self._view = None
        self.refresh()

    def jump(self, item: int, height: float = 0.35) -> None:
        """Put the cursor on an item, and its focus this far down the view."""
        self._select(max(min(item, self.count - 1), 0))
        self._hold(None, height)

    def shows_start_of_cursor(self) -> bool:
        return Spot(self.cursor, 0) in self._visible()

    def action_move(self, step: int) -> None:
        """An item that is taller than the view is scrolled through before it is left."""
        if not self.count:
            return
        view, block = self._visible(), self._block(self.cursor)
        far_end = Spot(self.cursor, len(block.lines) - 1 if step > 0 else 0)
        if not self.has_cursor or (far_end not in view and any(spot.item == self.cursor for spot in view)):
            self.scroll_lines(step * SCROLL_LINES)
            return
        others = range(self.cursor + step, self.count if step > 0 else -1, step)
        self._hold(view[0] if view else None, 0)
        self._select(next((item for item in others if self._block(item).lines), self.cursor))
        self._reveal(step)

    def action_page(self, step: int) -> None:
        before = self._visible()
        self.scroll_lines(step * max(self.size.height - 2, 1))
        if view := self._visible():
            starts = [spot.item for spot in view if spot.line == 0] or [view[0].item]
            self._select(starts[0] if view != before or step < 0 else starts[-1])

    def action_edge(self, step: int) -> None:
        self._select(max(self.count - 1, 0) if step > 0 else 0)
        self._hold(Spot(self.count, 0) if step > 0 else Spot(-1, 0), 1 if step > 0 else 0)

    def scroll_lines(self, lines: int) -> None:
        if view := self._visible():
            *_, last = view[0], *islice(self._walk(view[0], 1 if lines > 0 else -1), abs(lines) + (lines > 0))
            self._hold(last, 0)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(SCROLL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-SCROLL_LINES)

    def on_click(self, event: events.Click) -> None:
        view = self._visible()
        if self.has_cursor and (offset := event.get_content_offset(self)) is not None and offset.y < len(view):
            self._hold(view[0], 0)
            self._select(view[offset.y].item)
            if event.chain > 1:
                self.post_message(self.Chosen())

    def on_resize(self) -> None:
        self._view = None

    def render_line(self, y: int) -> Strip:
        line = Text()
        if not self.count:
            line = next(islice(indented(wrapped(self.placeholder, self.size.width - MARGINS)), y, None), line)
        elif y < len(view := self._visible()):
            item, number = view[y]
            block = self._block(item)
            is_selected = self.has_cursor and item == self.cursor and number >= 0
            line = Text.assemble(CURSOR if is_selected else "  ", (block.above if number < 0 else block.lines)[number])
        return Strip(line.render(console)).adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _select(self, item: int) -> None:
        self.cursor = item
        self.post_message(self.Moved())
        self.refresh()

    def _hold(self, spot: Spot | None, height: float) -> None:
        """Keep a line, by default the focus of the cursor's item, this far down the view."""
        self._anchor, self._view = (spot, height), None
        self.refresh()

    def _reveal(self, step: int) -> None:
        view, block = self._visible(), self._block(self.cursor)
        first, last = Spot(self.cursor, -len(block.above)), Spot(self.cursor, len(block.lines) - 1)
        if first not in view or last not in view:
            fits = len(block.above) + len(block.lines) <= self.size.height
            self._hold(*((last, 1) if fits == (step > 0) else (first, 0)))

    def _block(self, item: int) -> Block:
        if self._drawn_at != self.size.width or len(self._blocks) > MOST_CACHED:
            self._drawn_at, self._blocks = self.size.width, {}
        if item not in self._blocks:
            self._blocks[item] = self.draw(item, max(self.size.width - MARGINS, 10))
        return self._blocks[item]

    def _walk(self, start: Spot, step: int) -> Iterator[Spot]:
        """The lines from `start` onwards, or those before it going back."""
        first = max(start.item, 0) if step > 0 else min(start.item, self.count - 1)
        for item in range(first, self.count if step > 0 else -1, step):
            block = self._block(item)
            for line in range(-len(block.above), len(block.lines))[::step]:
                if (Spot(item, line) >= start) == (step > 0):
                    yield Spot(item, line)

    def _visible(self) -> list[Spot]:
        if not (self.count and (height := self.size.height)):
            return []
        if self._view is None or self._drawn_at != self.size.width:
            spot, share = self._anchor
            spot = spot or Spot(self.cursor, self._block(self.cursor).focus)
            below = list(islice(self._walk(spot, 1), height))
            above = list(islice(self._walk(spot, -1), max(round(share * (height - 1)), height - len(below))))
            self._view = [*reversed(above), *below][:height]
        return self._view
