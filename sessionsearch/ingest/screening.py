"""What every reader's output goes through: secrets are masked, and our own words are kept out of the index."""

import re
from collections.abc import Iterator

from msgspec import Struct, field, structs

from sessionsearch import marker
from sessionsearch.archive.labels import label
from sessionsearch.ingest.own_commands import OWN_FILE, mentions_us, work_of
from sessionsearch.masking import clean
from sessionsearch.model import Compaction, Event, Eviction, Info, Rollback, Step
from sessionsearch.readers.base import Injected

OWN_TOOL = re.compile(r"(?:mcp_+)?(?:plugin_\w+_)?sessionsearch[_-]")


class Screen(Struct, omit_defaults=True):
    """Saved between appends, like a parser."""

    own_calls: set[str] = field(default_factory=set)
    mixed_calls: set[str] = field(default_factory=set)
    """Shell calls that also ran other commands. They count, but their output cannot be told from ours."""
    is_own_task: bool = False
    """Whether the session is a run of `--llm`, whose replies only repeat the archive."""

    def check(self, item: Event | Info | Injected) -> Iterator[Event | Info]:
        if isinstance(item, Info):
            yield structs.replace(item, title=_masked(item.title), remote=clean(item.remote), parent=clean(item.parent))
            return
        if isinstance(item, Event) and item.kind == "user" and item.text.startswith(f"<{marker.TAG}-task>\n"):
            self.is_own_task = True
        if self.is_own_task:
            return
        text, source = marker.unwrap(item.text) if marker.TAG in item.text else (item.text, "")
        if source and (isinstance(item, Injected) or item.kind == "user"):  # no tool or web page can name a parent
            yield Info(parent=clean(source))
        if isinstance(item, Injected) or self._is_own(item) or (item.text and not text and not item.call):
            return
        item.text = "" if item.kind == "tool_result" and item.call in self.mixed_calls else clean(text)
        item.command = item.command and clean(item.command)
        item.branch, item.cwd, item.tool = label(item.branch), label(item.cwd), label(item.tool)
        item.files = item.files and tuple(map(label, item.files))
        item.steps = item.steps and tuple(Step(clean(s.text), label(s.status), label(s.id)) for s in item.steps)
        _mask_ids(item)
        yield item

    def _is_own(self, event: Event) -> bool:
        if event.kind == "tool_result":
            return event.call in self.own_calls
        if mentions_us(event.command) and "ours" in (work := work_of(event.command)):
            is_own = "other" not in work
            if not is_own and event.call:
                self.mixed_calls.add(event.call)
        else:
            is_own = bool(OWN_TOOL.match(event.tool)) or any(map(OWN_FILE.search, event.files))
        if is_own and event.call:
            self.own_calls.add(event.call)
        return is_own


def _mask_ids(event: Event) -> None:
    """Its own, and alike those by which it refers to other events."""
    event.key, event.call = label(event.key), label(event.call)
    if isinstance(effect := event.effect, Compaction):
        event.effect = structs.replace(effect, kept=tuple(map(label, effect.kept)))
    elif isinstance(effect, Eviction):
        event.effect = Eviction(tuple(map(label, effect.calls)))
    elif isinstance(effect, Rollback):
        event.effect = Rollback(label(effect.key), effect.keep)


def _masked(title: str) -> str:
    text = marker.unwrap(title)[0]
    return "" if marker.OPENING.match(text) else clean(text)  # a title made from a prompt is cut short, on one line
