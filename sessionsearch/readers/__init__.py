"""One reader per agent. A new agent is one module and one line in `READERS`."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sessionsearch.readers.base import Reader


class Readers(Mapping[str, "Reader"]):
    """Imports each from its agent's module on first use, as most commands need one or none."""

    def __init__(self, **class_names: str) -> None:
        self.class_names = class_names

    def __getitem__(self, agent: str) -> "Reader":
        name = self.class_names[agent]
        reader: Reader = getattr(import_module(f"{__name__}.{agent}"), name)()
        return reader

    def __iter__(self) -> Iterator[str]:
        return iter(self.class_names)

    def __len__(self) -> int:
        return len(self.class_names)


READERS = Readers(
    claude="ClaudeReader",
    codex="CodexReader",
    gemini="GeminiReader",
    opencode="OpenCodeReader",
    pi="PiReader",
    copilot="CopilotReader",
    cursor="CursorReader",
    qwen="QwenReader",
)
