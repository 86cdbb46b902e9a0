"""The API on a thread of its own, so that no key press ever waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from textual.widget import Widget

from sessionsearch.api import SessionSearch
from sessionsearch.errors import SessionSearchError

T = TypeVar("T")
Failure = SessionSearchError | OSError


class Backend:
    def __init__(self, home: Path | None) -> None:
        self._warnings: SimpleQueue[str] = SimpleQueue()
        self._history = SessionSearch(home, warn=self._warnings.put, progress=self._note_progress)
        self._thread = ThreadPoolExecutor(1, "sessionsearch")
        self._is_closing = False
        self.long_step = ""
        """What is holding up the answers, such as the rebuilding of the index."""

    def ask(
        self,
        asker: Widget,
        topic: str,
        job: Callable[[SessionSearch], T],
        then: Callable[[T], object] = lambda _: None,
        otherwise: Callable[[Failure], object] | None = None,
    ) -> None:
        """Run `job` and pass its result to `then`, unless the asker has closed or has asked on this topic again."""

        async def work() -> None:
            try:
                result = await asyncio.wrap_future(self._thread.submit(job, self._history))
            except (SessionSearchError, OSError) as error:
                (otherwise or partial(complain, asker))(error)
            else:
                then(result)
            while not self._warnings.empty():
                asker.notify(sentence(self._warnings.get()), severity="warning", markup=False)

        asker.run_worker(work, group=topic, exclusive=True)  # type: ignore[arg-type]  # it takes a coroutine function

    def _note_progress(self, step: str, done: int, total: int) -> None:
        if self._is_closing:
            raise asyncio.CancelledError  # the next command carries on from here
        self.long_step = f"{step}… {done / total:.0%}" if done < total else ""

    def close(self) -> None:
        self._is_closing = True
        self._thread.shutdown(cancel_futures=True)
        self._history.close()


def complain(widget: Widget, error: object) -> None:
    widget.notify(sentence(error), severity="error", markup=False)


def sentence(message: object) -> str:
    """Messages can quote file names and transcripts, so they are cleaned."""
    from sessionsearch.masking import clean

    text = clean(str(message))
    return text[:1].upper() + text[1:]
