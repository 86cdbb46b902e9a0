"""Choose the hits to show: no text twice, adjoining passages as one, and room for other sessions."""

from msgspec import Struct

from sessionsearch.index import Index, Thread, ids
from sessionsearch.index.catalog import Passage
from sessionsearch.model import PROSE, Hit
from sessionsearch.search.snippets import Highlighter

FIRST_CHARACTERS = 800
TOOL_CHARACTERS = 450
PROSE_CHARACTERS = 600
JOINED_CHARACTERS = 1300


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
    def __init__(self, highlighter: Highlighter, limit: int, *, is_one_session: bool) -> None:
        self.highlighter, self.limit = highlighter, limit
        self.sessions_wanted = 1 if is_one_session else (limit + 1) // 2
        self.choices: list[Choice] = []
        self.shown: dict[int, str] = {}

    def fill(self, index: Index, ranked: list[tuple[float, Passage]]) -> list[Hit]:
        threads = index.threads_by_id([ids.thread_of(passage.id) for _, passage in ranked])
        sessions: set[str] = set()
        held_back = []
        for score, passage in ranked:
            thread = threads[ids.thread_of(passage.id)]
            if len(self.choices) == self.limit:
                break
            is_reserved = self.limit - len(self.choices) <= self.sessions_wanted - len(sessions)
            if self._join(passage):
                continue
            if is_reserved and thread.session_id in sessions:
                held_back.append((score, passage, thread))
            elif self._add(score, passage, thread):
                sessions.add(thread.session_id)
        for score, passage, thread in held_back:
            if len(self.choices) < self.limit and not self._join(passage):
                self._add(score, passage, thread)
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
                self.shown[choice.passage.id] = _plain(choice.text)
                return True
        return False

    def _add(self, score: float, passage: Passage, thread: Thread) -> bool:
        size = _size(passage) if self.choices else FIRST_CHARACTERS
        choice = Choice(passage, thread, score, *self.highlighter.window(passage, size))
        text = _plain(choice.text)
        if not text or any(_is_copy(text, shown) for shown in self.shown.values()):
            return False
        self.choices.append(choice)
        self.shown[passage.id] = text
        return True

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


def _is_copy(text: str, shown: str) -> bool:
    """Copies may be cut in other places, so for long text most of it is enough."""
    if len(text) < 200:
        return text == shown
    return text in shown or (len(shown) > 0.7 * len(text) and shown in text)
