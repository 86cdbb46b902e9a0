"""Codex: where its files are and whose they are."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sessionsearch.model import Info
from sessionsearch.readers.base import Identity, Item, Parser, Reader, folder_from
from sessionsearch.readers.codex.rollout import NAMED_TITLE, Rollout, parent_thread
from sessionsearch.readers.records import UUID, Record, mapping, string

TITLE_FILE = "session_index.jsonl"


class CodexReader(Reader):
    agent = "codex"
    top_folders = ("sessions", "archived_sessions", TITLE_FILE)

    def home(self) -> Path:
        return folder_from("CODEX_HOME", "~/.codex")

    def companion(self, path: Path) -> Identity | None:
        return Identity("", TITLE_FILE) if path.name == TITLE_FILE else None

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        meta = next((mapping(record, "payload") for record in head if record.get("type") == "session_meta"), {})
        if not meta and head and "type" not in head[0] and {"id", "timestamp", "instructions"} <= head[0].keys():
            meta = head[0]
        if not (thread := string(meta, "id")):
            return None
        name, cwd = _name(path, thread), string(meta, "cwd")
        if parent := parent_thread(meta):
            return Identity(parent, name, thread, cwd)
        return Identity(thread, name, cwd=cwd)

    def guess(self, path: Path) -> Identity | None:
        if path.name.lower().startswith("rollout-") and (thread := UUID.search(path.name)):
            return Identity(thread[0], _name(path, thread[0]))
        return None

    def parser(self, name: str) -> type[Parser]:
        return Titles if name == TITLE_FILE else Rollout

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["codex", "resume", session_id]


def _name(path: Path, thread: str) -> str:
    """A thread that was reverted continues in a file that has a second id after its own."""
    ids = UUID.findall(path.name)
    stem = f"{thread}_{path.name[8:27]}_{ids[1]}" if len(ids) > 1 and ids[0] == thread else thread
    return f"{stem}.jsonl" + (".zst" if ".zst" in path.name.lower() else "")


class Titles(Parser):
    def feed(self, record: Record) -> Iterator[Item]:
        if session_id := string(record, "id"):
            yield Info(session_id=session_id, title=string(record, "thread_name"), title_rank=NAMED_TITLE)
