"""What every reader's output goes through: secrets are masked, and our own words are kept out of the index."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field, structs

from sessionsearch import marker
from sessionsearch.masking import clean
from sessionsearch.model import Event, Info, Step
from sessionsearch.readers.base import Injected

READING_COMMANDS = "query|show|recover|resume|recap|list|note +list"
OWN_COMMAND = re.compile(rf"(?:^|[;&|(\n]|\buvx|\brun|-m) *(?:[\w./~-]*/)?sessionsearch +(?:{READING_COMMANDS})\b")
OWN_TOOL = re.compile(r"(?:mcp_+)?(?:plugin_\w+_)?sessionsearch[_-]")


class Screen(Struct, omit_defaults=True):
    """Saved between appends, like a parser."""

    own_calls: set[str] = field(default_factory=set)
    is_own_task: bool = False
    """Whether the session is a run of `--llm`, whose replies only repeat the archive."""

    def check(self, item: Event | Info | Injected) -> Iterator[Event | Info]:
        if isinstance(item, Info):
            yield structs.replace(item, title=_masked(item.title), remote=clean(item.remote), parent=clean(item.parent))
            return
        if isinstance(item, Event) and item.kind == "user" and item.text.startswith(f"<{marker.TAG}-task>"):
            self.is_own_task = True
        if self.is_own_task:
            return
        text, source = marker.unwrap(item.text) if marker.TAG in item.text else (item.text, "")
        if source and (isinstance(item, Injected) or item.kind == "user"):  # no tool or web page can name a parent
            yield Info(parent=clean(source))
        if isinstance(item, Injected) or self._is_own(item) or (item.text and not text and not item.call):
            return
        item.text = clean(text)
        item.command = item.command and clean(item.command)
        item.branch, item.cwd, item.tool = _label(item.branch), _label(item.cwd), _label(item.tool)
        item.files = item.files and tuple(map(_label, item.files))
        item.steps = item.steps and tuple(Step(clean(step.text), _label(step.status), step.id) for step in item.steps)
        yield item

    def _is_own(self, event: Event) -> bool:
        if event.kind == "tool_result":
            return event.call in self.own_calls
        is_own = OWN_TOOL.match(event.tool) or (marker.TAG in event.command and OWN_COMMAND.search(event.command))
        if is_own and event.call:
            self.own_calls.add(event.call)
        return bool(is_own)


def _masked(title: str) -> str:
    return clean(marker.unwrap(title)[0])


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    return clean(text).replace("\n", " ")
