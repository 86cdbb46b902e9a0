"""What can be done with the selected place, on every screen."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sessionsearch.api import SessionSearch
from sessionsearch.errors import SessionSearchError
from sessionsearch.tui.backend import Backend, complain
from sessionsearch.tui.places import Place
from sessionsearch.tui.text import one_line, project_of
from sessionsearch.wording import CLIENTS

Departure = Callable[[SessionSearch], int]
"""Starts an agent once the browser has closed, and returns its exit status."""
NOTICE_SECONDS = 2.5


class View(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "act('reopen')", "reopen"),
        Binding("ctrl+f", "act('hand_over')", "hand over"),
        Binding("ctrl+y", "act('copy')", "copy"),
        Binding("ctrl+s", "act('note')", "note"),
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend

    @property
    def place(self) -> Place | None:
        """What the cursor is on."""
        raise NotImplementedError

    def action_act(self, verb: str) -> None:
        if not (place := self.place):
            return
        if place.session or verb in ("copy", "read"):
            getattr(self, verb)(place)
        else:
            complain(self, "this is a note, which belongs to no session")

    def read(self, place: Place) -> None:
        from sessionsearch.tui.reader import Reader

        self.app.push_screen(Reader(self.backend, place))

    def compactions(self, place: Place) -> None:
        from sessionsearch.tui.compactions import Compactions

        self.app.push_screen(Compactions(self.backend, place))

    def reopen(self, place: Place) -> None:
        self.backend.ask(self, "leave", lambda history: _reopening(history, place), self.app.exit)

    def hand_over(self, place: Place) -> None:
        from sessionsearch.tui.dialogs import Menu

        agents = [agent for agent in CLIENTS if shutil.which(agent)]

        def chosen(number: int | None) -> None:
            if number == len(agents):
                self.backend.ask(
                    self,
                    "copy",
                    lambda history: history.resume(place.session).text,
                    lambda text: self._copied("the resume prompt", text),
                )
            elif number is not None:
                self.backend.ask(self, "leave", lambda h: _handing_over(h, place, agents[number]), self.app.exit)

        options = [*(f"Start {CLIENTS[agent]} with a resume prompt" for agent in agents), "Copy the resume prompt"]
        self.app.push_screen(Menu("Hand over", options), chosen)

    def copy(self, place: Place) -> None:
        if place.text:
            self._copied("the passage" if place.ref else "the recap", place.text)

    def note(self, place: Place) -> None:
        from sessionsearch.tui.dialogs import NoteEditor

        title = Text.assemble("Keep a note for ", project_of(place.project) or "every project")
        self.app.push_screen(NoteEditor(self.backend, title, one_line(place.text), place.project or None))

    def _copied(self, what: str, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.notify(f"Copied {what}: {len(text):,} characters", timeout=NOTICE_SECONDS)


def _reopening(history: SessionSearch, place: Place) -> Departure:
    """What could go wrong is found out now, while the browser is still open."""
    from sessionsearch.handover.launching import run_in_foreground

    session = history.session(place.session.partition("/")[0])
    command = history.reopen_command(session)
    if not (program := shutil.which(command[0])):
        raise SessionSearchError(f"`{command[0]}` is not on the PATH; ^f hands the session over")
    if not (session.cwd and Path(session.cwd).is_dir()):
        raise SessionSearchError(f"the session's folder {session.cwd} is gone; ^f hands it over here")
    return lambda _: run_in_foreground([str(Path(program).absolute()), *command[1:]], Path(session.cwd))


def _handing_over(history: SessionSearch, place: Place, agent: str) -> Departure:
    from sessionsearch.handover.launching import launch_agent

    prompt = history.resume(place.session)
    return lambda history: launch_agent(history, agent, prompt)
