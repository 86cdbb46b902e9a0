"""The application. It draws in the terminal's own colours, and so suits any light or dark theme."""

from pathlib import Path
from typing import ClassVar, Unpack

from textual.app import App
from textual.binding import Binding, BindingType

from sessionsearch.search.scope import Filters
from sessionsearch.tui.actions import Departure
from sessionsearch.tui.backend import Backend, Failure
from sessionsearch.tui.finder import Finder


class Browser(App[Departure | Failure]):
    """`run` returns what is to be done once the terminal is free, or the reason why it could not start."""

    TITLE = "sessionsearch browse"
    CSS_PATH = "browser.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012 (Textual declares it)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, text: str = "", *, home: Path | None = None, **filters: Unpack[Filters]) -> None:
        super().__init__()
        self.theme = "ansi-dark"
        self.backend = Backend(home)
        self._text, self._first_filters = text, filters

    def get_default_screen(self) -> Finder:
        return Finder(self.backend, self._text, self._first_filters)

    def on_unmount(self) -> None:
        self.backend.close()
