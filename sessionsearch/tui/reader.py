"""The screen that shows a whole session."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label

from sessionsearch.tui.actions import View
from sessionsearch.tui.backend import Backend
from sessionsearch.tui.keys import Keys
from sessionsearch.tui.places import Cut, Opening, Place, compactions_of, open_place
from sessionsearch.tui.text import facts_of, title_of
from sessionsearch.tui.timeline import Timeline
from sessionsearch.tui.transcript import Transcript


class Reader(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "fold", "unfold"),
        Binding("left", "seek(-1)", "prompts"),
        Binding("right", "seek(1)", show=False),
        Binding("tab", "act('compactions')", "compactions"),
        Binding("escape", "dismiss", "back"),
    ]

    def __init__(self, backend: Backend, start: Place) -> None:
        super().__init__(backend)
        self.start = start
        self.heading, self.timeline, self.transcript = Label(id="heading"), Timeline(), Transcript(backend)
        self._cuts: Sequence[Cut] = ()

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.timeline, self.transcript, Keys())

    def on_mount(self) -> None:
        self.backend.ask(self, "open", lambda history: open_place(history, self.start), self._opened)
        self.backend.ask(self, "cuts", lambda history: compactions_of(history, self.start.session), self._cut)

    @property
    def place(self) -> Place | None:
        event = self.transcript.event
        return Place(self.start.session, self.start.project, event.ref, event.text) if event else None

    def action_fold(self) -> None:
        self.transcript.toggle_fold()

    def action_seek(self, step: int) -> None:
        self.transcript.seek_prompt(step)

    def on_listing_chosen(self) -> None:
        self.transcript.toggle_fold()

    def on_listing_moved(self) -> None:
        if opening := self.transcript.opening:
            self.timeline.show(opening.session, self._cuts, position=self.transcript.cursor)
            self.transcript.border_subtitle = f"{self.transcript.cursor + 1:,} of {self.transcript.count:,}"

    def _opened(self, opening: Opening) -> None:
        self.heading.update(Text("\n").join([title_of(opening.session), facts_of(opening.session)]))
        self.transcript.open(opening)

    def _cut(self, cuts: Sequence[Cut]) -> None:
        self._cuts = cuts
        self.on_listing_moved()
