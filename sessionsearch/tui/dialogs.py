"""Small questions, asked over the current screen."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import TextArea

from sessionsearch.tui.actions import NOTICE_SECONDS
from sessionsearch.tui.backend import Backend
from sessionsearch.tui.keys import Keys, hint
from sessionsearch.tui.listing import Block, Listing

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel", priority=True)]

    def __init__(self, title: Text, body: Widget) -> None:
        super().__init__()
        self._frame = Vertical(body, Keys(), classes="pane")
        self._frame.border_title = title

    def compose(self) -> ComposeResult:
        yield self._frame


class Options(Listing):
    def __init__(self, options: Sequence[str]) -> None:
        super().__init__(framed=False)
        self.options = options
        self.count = self.styles.height = len(options)

    def draw(self, item: int, width: int) -> Block:
        return Block([hint(str(item + 1), self.options[item])])


class Menu(Dialog[int]):
    """Returns the number of an option, from 0."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "choose")]

    def __init__(self, title: str, options: Sequence[str]) -> None:
        self.options = Options(options)
        super().__init__(Text(title), self.options)

    def action_choose(self) -> None:
        self.dismiss(self.options.cursor)

    def on_listing_chosen(self) -> None:
        self.action_choose()

    def on_key(self, event: events.Key) -> None:
        if event.key.isdecimal() and 0 < int(event.key) <= self.options.count:
            self.dismiss(int(event.key) - 1)


class NoteEditor(Dialog[None]):
    """It stays open until the note is accepted, so that a refusal loses no editing."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "keep", "keep", priority=True)]

    def __init__(self, backend: Backend, title: Text, text: str, project: str | None) -> None:
        self.backend, self.project = backend, project
        self.editor = TextArea(text, highlight_cursor_line=False)
        self.editor.cursor_blink = False
        super().__init__(title, self.editor)

    def on_mount(self) -> None:
        self.editor.move_cursor(self.editor.document.end)

    def action_keep(self) -> None:
        text = self.editor.text

        def kept(_: object) -> None:
            self.notify("Kept as a note", timeout=NOTICE_SECONDS)
            self.dismiss()

        self.backend.ask(self, "note", lambda history: history.add_note(text, project=self.project), kept)
