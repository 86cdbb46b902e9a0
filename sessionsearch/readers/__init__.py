"""One reader per agent. A new agent is one module and one line in `READERS`."""

from sessionsearch.readers.base import Reader
from sessionsearch.readers.claude import ClaudeReader
from sessionsearch.readers.codex import CodexReader

READERS: dict[str, Reader] = {
    reader.agent: reader
    for reader in (
        ClaudeReader(),
        CodexReader(),
    )
}
