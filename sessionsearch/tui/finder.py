"""The search screen: a prompt, its results, and a preview of the selected one."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.widgets import Input, Label

from sessionsearch.api import SessionSearch
from sessionsearch.model import Hit, Session
from sessionsearch.search.scope import Filters
from sessionsearch.tui import narrowing
from sessionsearch.tui.actions import View
from sessionsearch.tui.backend import Backend, Failure, sentence
from sessionsearch.tui.keys import Keys
from sessionsearch.tui.places import Opening, Place, open_place, recap_of
from sessionsearch.tui.results import Results
from sessionsearch.tui.text import facts_of, title_of
from sessionsearch.tui.transcript import Transcript
from sessionsearch.wording import counted

FIRST_HITS, MOST_HITS = 10, 50
"""A search takes time in proportion to its hits, so most of them are fetched only once typing has stopped."""
TYPING_SECONDS = 0.2
REFRESH_SECONDS, PROGRESS_SECONDS = 2.0, 0.3
PREVIEW_DELAY = 0.03
"""Long enough that a held key skips the previews on its way."""
EMPTY = "The store is empty. Run `sessionsearch ingest` in another terminal, and your sessions will appear here."


class Finder(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "act('read')", "read"),
        Binding("tab", "act('compactions')", "compactions"),
        Binding("escape", "app.quit", "quit"),
        Binding("up,ctrl+p", "move(-1)", show=False),
        Binding("down,ctrl+n", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("shift+up", "scroll_preview(-3)", show=False),
        Binding("shift+down", "scroll_preview(3)", show=False),
        Binding("ctrl+r", "narrow('scope')", show=False),
        Binding("ctrl+g", "narrow('agent')", show=False),
        Binding("ctrl+t", "narrow('kind')", show=False),
        Binding("ctrl+l", "narrow('lost')", show=False),
    ]

    def __init__(self, backend: Backend, text: str, filters: Filters) -> None:
        super().__init__(backend)
        self.first_text, self.filters = text, filters
        self.prompt = Prompt(placeholder="Type to search", select_on_focus=False)
        self.prompt.cursor_blink = False
        self.results = Results(backend)
        self.preview = Transcript(backend)
        self.preview.id, self.preview.can_focus, self.preview.has_cursor = "preview", False, False
        self._agents: list[str] | None = None
        self._asked: tuple[str, Filters] | None = None
        self._is_searching = self._has_more = False
        self._waiting_verb = ""
        self._previewed: object = None
        self._typed_at = 0.0

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("❯", id="sign"), self.prompt, id="prompt")
        yield Label(narrowing.described(self.filters), id="filters")
        yield Container(self.results, self.preview, id="panes")
        yield Keys()

    def on_mount(self) -> None:
        # A bad option or an unusable store ends the command, as it would end any other.
        self.backend.ask(self, "check", lambda h: h.sessions(limit=1, **self.filters), otherwise=self.app.exit)
        self.prompt.insert_text_at_cursor(self.first_text)
        self._search()
        self.set_interval(REFRESH_SECONDS, self._catch_up)
        self.set_interval(PROGRESS_SECONDS, self._show_progress)
        self.set_timer(0.25, lambda: self.backend.ask(self, "warm", _warm_up))

    @property
    def place(self) -> Place | None:
        return self.results.place

    def action_act(self, verb: str) -> None:
        """A key that follows typing at once acts on the results for what was typed."""
        self._search()
        if self._is_searching:
            self._waiting_verb = verb
        else:
            super().action_act(verb)

    def action_move(self, step: int) -> None:
        self.results.action_move(step)

    def action_page(self, step: int) -> None:
        self.results.action_page(step)

    def action_scroll_preview(self, lines: int) -> None:
        self.preview.scroll_lines(lines)

    def action_narrow(self, what: str) -> None:
        self.filters = {
            "scope": narrowing.with_next_scope(self.filters, self.place),
            "agent": narrowing.with_next_agent(self.filters, self._agents or ()),
            "kind": narrowing.with_next_kind(self.filters),
            "lost": narrowing.with_lost_toggled(self.filters),
        }[what]
        self.query_one("#filters", Label).update(narrowing.described(self.filters))
        self._search(keep_cursor=True)

    def on_input_changed(self) -> None:
        self._typed_at = time.monotonic()
        self._search()

    def on_listing_chosen(self) -> None:
        self.action_act("read")

    def on_listing_moved(self) -> None:
        self._after_typing(partial(self._fill_in, self._selected))

    @property
    def _selected(self) -> Session | Hit | None:
        return self.results.rows[self.results.cursor] if self.results.rows else None

    def _after_typing(self, work: Callable[[], None]) -> None:
        typed_at = self._typed_at
        delay = max(PREVIEW_DELAY, typed_at + TYPING_SECONDS - time.monotonic())
        self.set_timer(delay, lambda: work() if typed_at == self._typed_at else None)

    def _search(self, *, keep_cursor: bool = False) -> None:
        if self._asked != (wanted := (self.prompt.value, self.filters)):
            self._asked, self._is_searching, self._waiting_verb = wanted, True, ""
            found = partial(self._found, keep_cursor=keep_cursor)
            self.backend.ask(self, "search", partial(_find, *wanted), found, self._failed)

    def _catch_up(self) -> None:
        """Sessions appear as an ingest or an agent writes them. Hits stay put while they are being read."""
        is_reading_hits = isinstance(self._selected, Hit)
        if self._asked and self.is_current and not (self._is_searching or is_reading_hits):
            found = partial(self._found, keep_cursor=True)
            self.backend.ask(self, "search", partial(_find, *self._asked), found, self._failed)

    def _show_progress(self) -> None:
        if self.results.border_subtitle != (step := self.backend.long_step or None):
            self.results.border_subtitle = step

    def _found(self, found: tuple[Sequence[Session | Hit], list[str]], *, keep_cursor: bool) -> None:
        rows, self._agents = found
        self._show(rows, "Nothing matches." if self._agents else EMPTY, keep_cursor=keep_cursor)

    def _failed(self, error: Failure) -> None:
        self._show((), sentence(error), keep_cursor=False)

    def _show(self, rows: Sequence[Session | Hit], otherwise: str, *, keep_cursor: bool) -> None:
        self.results.placeholder = Text(otherwise, "dim")
        if self._is_searching or not rows or rows != self.results.rows:
            self.results.show(rows, keep_cursor=keep_cursor)
        self.results.border_title = counted(len(rows), "passage" if self.prompt.value.strip() else "session")
        self._has_more = len(rows) == FIRST_HITS
        self._is_searching, verb, self._waiting_verb = False, self._waiting_verb, ""
        if verb:
            self.action_act(verb)

    def _fill_in(self, row: Session | Hit | None) -> None:
        """What can wait until the user rests on a row: its preview, and the later hits."""
        if row != self._selected or self._is_searching:
            return
        if row != self._previewed:
            self._previewed = row
            self.backend.ask(
                self, "preview", partial(_preview, row), self._show_preview, lambda _: self._show_preview(None)
            )
        if self._asked and isinstance(row, Hit) and self._has_more:
            text, filters = self._asked
            self._has_more = False
            self.backend.ask(
                self, "search", lambda h: h.query(text, prefix=True, limit=MOST_HITS, **filters), self._add
            )

    def _add(self, hits: Sequence[Hit]) -> None:
        self.results.extend(hits)
        self.results.border_title = "best " * (len(hits) == MOST_HITS) + counted(self.results.count, "passage")

    def _show_preview(self, opening: Opening | None) -> None:
        self.preview.open(opening)
        self.preview.border_title = title_of(opening.session) if opening else None
        self.preview.border_subtitle = facts_of(opening.session) if opening and opening.session.session_id else None


class Prompt(Input):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "submit"  # Enter is the screen's key


def _find(text: str, filters: Filters, history: SessionSearch) -> tuple[Sequence[Session | Hit], list[str]]:
    """The rows, and the agents that the store knows."""
    rows: Sequence[Session | Hit]
    rows = (
        history.query(text, prefix=True, limit=FIRST_HITS, **filters) if text.strip() else history.sessions(**filters)
    )
    return rows, sorted({session.agent for session in history.sessions()})


def _preview(row: Session | Hit | None, history: SessionSearch) -> Opening | None:
    import sessionsearch.tui.entries  # noqa: F401 (slow to import, so not on the thread that reads keys)

    if not row:
        return None
    opening = open_place(history, Place.of(row))
    return opening._replace(recap=recap_of(history, row)) if isinstance(row, Session) else opening


def _warm_up(history: SessionSearch) -> None:
    """Load the model before the first key needs it."""
    history.query("warm", limit=1)
