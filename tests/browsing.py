"""Drive the browser as a user does, by keys and by what is on screen."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager

from sessionsearch.tui.app import Browser

PATIENCE_SECONDS = 30


def in_event_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def highlighted(self):
        marked = (part for strip in self.strips for part in strip if part.style and part.style.reverse)
        return " ".join(part.text.strip() for part in marked if part.style.color.name == "yellow")

    @property
    def selected(self):
        return " ".join(line.partition("▌")[2].partition("│ ")[0].strip(" │") for line in self.screen.split("\n"))

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.01)

    async def sees(self, *texts, without=()):
        await self.until(lambda: all(t in self.screen for t in texts) and not any(t in self.screen for t in without))

    async def selects(self, text):
        await self.until(lambda: text in self.selected)

    async def leaves(self):
        """What the browser left to be done."""
        await self.until(lambda: self.app.return_value is not None)
        return self.app.return_value


@asynccontextmanager
async def browsing(text="", size=(80, 24), **filters):
    async with Browser(text, **filters).run_test(size=size, notifications=True) as pilot:
        yield User(pilot)
