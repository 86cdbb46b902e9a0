"""OpenCode: where its sessions are and whose they are."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sessionsearch.readers.base import Extract, Identity, Parser, Reader, folder_from
from sessionsearch.readers.opencode import storage
from sessionsearch.readers.opencode.messages import Export, Messages
from sessionsearch.readers.records import Record, mapping, string

LEGACY_SESSION = re.compile(r"/storage/session/[^/]+/ses_\w+\.json$")


class OpenCodeReader(Reader):
    agent = "opencode"
    top_folders = ("opencode.db",)

    def home(self) -> Path:
        return folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"

    def roots(self) -> list[Path]:
        home = self.home()
        chosen = [home / name] if (name := os.environ.get("OPENCODE_DB", ":memory:")) != ":memory:" and name else []
        return [*super().roots(), *chosen, *home.glob("opencode-*.db"), home / "storage" / "session"]

    def extracts(self, path: Path) -> list[Extract] | None:
        if LEGACY_SESSION.search(path.as_posix()):
            return storage.in_folders(path)
        return storage.in_database(path)

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        info = mapping(head[0], "info") if head else {}
        if not (string(info, "id").startswith("ses_") and "directory" in info):
            return None
        return storage.identity(info, ".json" if "messages" in head[0] else ".jsonl")

    def parser(self, name: str) -> type[Parser]:
        return Export if name.endswith(".json") else Messages

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["opencode", "--session", session_id]
