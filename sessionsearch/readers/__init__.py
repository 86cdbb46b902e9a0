"""One reader per agent. A new agent is one module and one line in `READERS`."""

from sessionsearch.readers.base import Reader
from sessionsearch.readers.claude import ClaudeReader
from sessionsearch.readers.codex import CodexReader
from sessionsearch.readers.copilot import CopilotReader
from sessionsearch.readers.cursor import CursorReader
from sessionsearch.readers.gemini import GeminiReader
from sessionsearch.readers.opencode import OpenCodeReader
from sessionsearch.readers.pi import PiReader
from sessionsearch.readers.qwen import QwenReader

READERS: dict[str, Reader] = {
    reader.agent: reader
    for reader in (
        ClaudeReader(),
        CodexReader(),
        GeminiReader(),
        OpenCodeReader(),
        PiReader(),
        CopilotReader(),
        CursorReader(),
        QwenReader(),
    )
}
