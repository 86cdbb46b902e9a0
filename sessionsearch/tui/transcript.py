"""A session's events, fetched a page at a time as they come into view."""

from rich.text import Text

from sessionsearch.model import Event
from sessionsearch.tui.backend import Backend
from sessionsearch.tui.listing import Block, Listing
from sessionsearch.tui.places import Opening, nearest_prompt
from sessionsearch.tui.text import wrapped
from sessionsearch.wording import name_of

PAGE = 100


class Transcript(Listing):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self.opening: Opening | None = None
        self._events: dict[int, Event] = {}
        self._pages: set[int] = set()
        self._unfolded: set[int] = set()

    @property
    def event(self) -> Event | None:
        """The one under the cursor."""
        return self._events.get(self.cursor)

    def open(self, opening: Opening | None) -> None:
        self.workers.cancel_node(self)
        self.opening, self._pages, self._unfolded = opening, set(), set()
        self._events = dict(opening.events) if opening else {}
        if not opening:
            self.reset(0)
            return
        count = opening.session.events if opening.session.session_id else max(self._events) + 1
        self.reset(count + bool(opening.recap), opening.position)
        if not opening.focus:
            self.action_edge(1)

    def toggle_fold(self) -> None:
        self._unfolded ^= {self.cursor}
        self.redraw(self.cursor)
        if self.cursor not in self._unfolded or not self.shows_start_of_cursor():
            self.jump(self.cursor)

    def seek_prompt(self, step: int) -> None:
        """Go to the user's next or previous message."""
        if not (self.opening and (name := name_of(self.opening.session))):
            return
        cursor = self.cursor

        def found(position: int | None) -> None:
            if position is not None:
                self.jump(position, 0.1)

        self.backend.ask(self, "seek", lambda history: nearest_prompt(history, name, cursor, step), found)

    def draw(self, item: int, width: int) -> Block:
        from sessionsearch.tui.entries import entry
        from sessionsearch.tui.prose import inline

        if self.opening and self.opening.recap and item == self.count - 1:
            return Block([Text("Recap", "bold cyan"), *wrapped(inline(self.opening.recap), width)], [Text()])
        if not (self.opening and (event := self._events.get(item))):
            self._fetch(item // PAGE)
            return Block([Text("⋯", "dim")], [Text()])
        focus = self.opening.focus if item == self.opening.position else None
        block = entry(event, width, is_unfolded=item in self._unfolded, focus=focus)
        return block if item else block._replace(above=())

    def _fetch(self, page: int) -> None:
        if page in self._pages or not (self.opening and (name := name_of(self.opening.session))):
            return
        self._pages.add(page)
        first = page * PAGE

        def arrived(events: list[Event]) -> None:
            if new := {item: event for item, event in enumerate(events, first) if item not in self._events}:
                self._events |= new
                self.redraw(*new)

        self.backend.ask(self, f"page {page}", lambda history: history.events(name, offset=first, limit=PAGE), arrived)
