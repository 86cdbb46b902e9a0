"""The screen that sets each compaction's summary beside the facts that it dropped."""

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Label

from sessionsearch.api import SessionSearch
from sessionsearch.model import Compaction, Session
from sessionsearch.recovery.facts import Fact, Section
from sessionsearch.recovery.recover import Recovery
from sessionsearch.tui.actions import View
from sessionsearch.tui.backend import Backend
from sessionsearch.tui.entries import NO_SUMMARY
from sessionsearch.tui.keys import Keys
from sessionsearch.tui.listing import Block, Listing
from sessionsearch.tui.places import Cut, Place, compactions_of
from sessionsearch.tui.prose import inline, prose
from sessionsearch.tui.text import LOST, dotted, facts_of, hanging, title_of, when, wrapped
from sessionsearch.tui.timeline import Timeline
from sessionsearch.wording import counted

SENTENCE_END = re.compile(r"[.:!?•] |…")
FACT_LINES = 5
MARKED_CHARACTERS = 500
"""A long fact opens at its start, not wherever most of it is in sight."""
HEADINGS: dict[Section, Text] = {
    "user": Text("What you required or corrected", "bold blue"),
    "findings": Text("Decisions, findings and errors", "bold green"),
    "state": Text("Working state", "bold cyan"),
}


class Summary(Listing):
    text = ""

    def draw(self, item: int, width: int) -> Block:
        return Block(prose(self.text, width))


class Facts(Listing):
    facts: Sequence[Fact] = ()

    def draw(self, item: int, width: int) -> Block:
        fact = self.facts[item]
        lines = hanging(wrapped(inline(fact.text.removeprefix("• ")), width - 2, FACT_LINES), Text("• ", LOST))
        if item and self.facts[item - 1].section == fact.section:
            return Block(lines)
        return Block(lines, [*[Text()] * bool(item), HEADINGS[fact.section]])


class Outline(NamedTuple):
    session: Session
    cuts: list[Cut]
    chosen: int


class Compactions(View):
    AUTO_FOCUS = "Facts"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "act('read')", "source"),
        Binding("left", "step(-1)", "compactions"),
        Binding("right", "step(1)", show=False),
        Binding("tab", "app.focus_next", "pane"),
        Binding("escape", "dismiss", "back"),
    ]

    def __init__(self, backend: Backend, start: Place) -> None:
        super().__init__(backend)
        self.start = start
        self.heading, self.timeline, self.summary, self.facts = Label(id="heading"), Timeline(), Summary(), Facts()
        self.summary.has_cursor = False
        self._outline: Outline | None = None
        self._recoveries: dict[int, Recovery] = {}

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.timeline, Container(self.summary, self.facts, id="panes"), Keys())

    def on_mount(self) -> None:
        self.backend.ask(self, "outline", partial(_outline, self.start), self._choose)

    @property
    def place(self) -> Place:
        session = Place(self.start.session, self.start.project)
        if self.summary.has_focus and self._outline and self._outline.cuts:
            event = self._outline.cuts[self._outline.chosen].event
            return session._replace(ref=event.ref, text=event.text)
        if not self.facts.count:
            return session
        fact = self.facts.facts[self.facts.cursor]
        opening = fact.text[:MARKED_CHARACTERS]
        quoted = fact.text.split("`")[1::2] if fact.section == "state" else SENTENCE_END.split(opening)
        return session._replace(ref=fact.ref, text=fact.text, marks=[part for part in quoted if len(part) > 3])

    def action_step(self, step: int) -> None:
        if self._outline and 0 <= self._outline.chosen + step < len(self._outline.cuts):
            self._choose(self._outline._replace(chosen=self._outline.chosen + step))

    def on_listing_chosen(self) -> None:
        self.action_act("read")

    def on_listing_moved(self) -> None:
        """Mark on the timeline where the selected fact was said."""
        if not (ref := self.place.ref):
            return

        def mark(position: int) -> None:
            self.timeline.position = position
            self.timeline.refresh()

        self.backend.ask(self, "mark", lambda history: history.show(ref, context=0).position, mark)

    def _choose(self, outline: Outline) -> None:
        self._outline = session, cuts, chosen = outline
        self.heading.update(Text("\n").join([title_of(session), facts_of(session)]))
        self.timeline.show(session, cuts, position=None, chosen=chosen if cuts else None)
        self._show_summary(cuts, chosen)
        self.facts.placeholder, self.facts.border_title = Text("Looking…", "dim"), None
        self.facts.reset(0)

        def recover(history: SessionSearch) -> Recovery:
            if chosen not in self._recoveries:
                self._recoveries[chosen] = history.recover(self.start.session, compaction=chosen + 1 if cuts else None)
            return self._recoveries[chosen]

        self.backend.ask(self, "recover", recover, self._show_facts)

    def _show_summary(self, cuts: list[Cut], chosen: int) -> None:
        event = cuts[chosen].event if cuts else None
        self.summary.text = event.text if event else ""
        absent = NO_SUMMARY if event else "This session has not been compacted."
        self.summary.placeholder = Text(absent, "dim")
        self.summary.reset(bool(self.summary.text.strip()))
        self.query_one("#panes").set_class(not self.summary.count, "-stacked")
        self.summary.border_title = (
            Text.assemble((f"Kept: summary {chosen + 1} of {len(cuts)}", "green")) if event else None
        )
        if event:
            effect = event.effect if isinstance(event.effect, Compaction) else Compaction()
            size = f"from {effect.tokens_before:,} tokens" if effect.tokens_before else None
            self.summary.border_subtitle = dotted(when(event.timestamp, with_time=True), effect.trigger, size)

    def _show_facts(self, recovery: Recovery) -> None:
        count = len(recovery.facts)
        verdict = "Lost" if recovery.compaction else "At stake if it compacted now"
        self.facts.border_title = Text.assemble((f"{verdict}: {counted(count, 'fact')}", LOST))
        self.facts.facts, self.facts.placeholder = recovery.facts, Text("Nothing of note.", "dim")
        self.facts.reset(count)


def _outline(start: Place, history: SessionSearch) -> Outline:
    """It opens on the first compaction after the place, or else on the last."""
    session, cuts = history.session(start.session), compactions_of(history, start.session)
    position = history.show(start.ref, context=0).position if start.ref else session.events
    chosen = next((number for number, cut in enumerate(cuts) if cut.position >= position), max(len(cuts) - 1, 0))
    return Outline(session, cuts, chosen)
