"""Choose the hits to show: no copy of another, adjoining passages as one, and room for other sessions."""

from msgspec import Struct

from sessionsearch.index import Index, Thread, ids
from sessionsearch.index.catalog import Passage
from sessionsearch.model import PROSE, Hit
from sessionsearch.search.sessions import lineage
from sessionsearch.search.snippets import Highlighter

FIRST_CHARACTERS = 800
TOOL_CHARACTERS = 450
PROSE_CHARACTERS = 600
JOINED_CHARACTERS = 1300
MOST_ALIKE = 3
"""The same text from further sessions is shown only if there is nothing else."""


class Choice(Struct):
    passage: Passage
    thread: Thread
    score: float
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.event_text[self.start : self.end].strip()


class Page:
    def __init__(self, index: Index, highlighter: Highlighter, limit: int, *, is_one_session: bool) -> None:
        self.index, self.highlighter, self.limit = index, highlighter, limit
        self.sessions_wanted = 1 if is_one_session else (limit + 1) // 2
        self.choices: list[Choice] = []

    def fill(self, ranked: list[tuple[float, Passage]]) -> list[Hit]:
        threads = self.index.threads_by_id([ids.thread_of(passage.id) for _, passage in ranked])
        for is_choosy in (True, False):
            held_back = []
            for score, passage in ranked:
                if len(self.choices) == self.limit:
                    break
                if not self._join(passage) and not self._add(
                    score, passage, threads[ids.thread_of(passage.id)], is_choosy=is_choosy
                ):
                    held_back.append((score, passage))
            ranked = held_back
        return [self._hit(choice) for choice in sorted(self.choices, key=lambda choice: -choice.score)]

    def _join(self, passage: Passage) -> bool:
        """Whether an earlier hit in the same message shows this passage, or can be extended to."""
        for choice in self.choices:
            if choice.passage.event != passage.event:
                continue
            first, last = self.highlighter.window(passage, _size(passage))
            start, end = min(choice.start, first), max(choice.end, last)
            if first < choice.end and last > choice.start and passage.kind not in PROSE:
                return True
            if end - start <= max(JOINED_CHARACTERS, choice.end - choice.start):
                choice.start, choice.end = start, end
                return True
        return False

    def _add(self, score: float, passage: Passage, thread: Thread, *, is_choosy: bool) -> bool:
        """Add it unless it is a copy. False if it should wait, in case something else needs the room."""
        sessions = {choice.thread.session_id for choice in self.choices}
        is_reserved = self.limit - len(self.choices) <= self.sessions_wanted - len(sessions)
        if is_choosy and is_reserved and thread.session_id in sessions:
            return False
        size = _size(passage) if self.choices else FIRST_CHARACTERS
        choice = Choice(passage, thread, score, *self.highlighter.window(passage, size))
        text = _plain(choice.text)
        alike = [other for other in self.choices if _is_alike(text, _plain(other.text))]
        if original := next((other for other in alike if self._share_history(other, choice)), None):
            if original.thread == thread and original.passage.lost and not (passage.lost or passage.abandoned):
                original.passage, original.start, original.end = passage, choice.start, choice.end  # said again since
        elif is_choosy and len(alike) >= MOST_ALIKE:
            return False
        elif text:
            self.choices.append(choice)
        return True

    def _share_history(self, one: Choice, other: Choice) -> bool:
        """A fork or resume keeps either the times of what it copies, or the name of its parent."""
        is_same_time = bool(one.passage.timestamp) and one.passage.timestamp == other.passage.timestamp
        return is_same_time or not set(lineage(self.index, one.thread)).isdisjoint(lineage(self.index, other.thread))

    def _hit(self, choice: Choice) -> Hit:
        passage, thread, text = choice.passage, choice.thread, choice.text
        return Hit(
            session_id=thread.session_id,
            subagent=(thread.subagent or None) if thread.session_id else None,
            agent=thread.agent,
            project=thread.project,
            title=thread.title,
            branch=passage.branch or None,
            timestamp=passage.timestamp,
            kind=passage.kind,
            ref=passage.ref,
            lost=bool(passage.lost),
            abandoned=bool(passage.abandoned),
            score=round(choice.score, 3),
            text=text,
            highlights=self.highlighter.highlights(text),
        )


def _size(passage: Passage) -> int:
    return PROSE_CHARACTERS if passage.kind in PROSE else TOOL_CHARACTERS


def _plain(text: str) -> str:
    return " ".join(text.split())


def _is_alike(text: str, shown: str) -> bool:
    """Copies may be cut in other places, so for long text most of it is enough."""
    if len(text) < 200:
        return text == shown
    return text in shown or (len(shown) > 0.7 * len(text) and shown in text)
