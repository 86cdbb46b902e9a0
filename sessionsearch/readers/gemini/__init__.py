"""Gemini CLI: where its files are and whose they are."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sessionsearch.readers import folders
from sessionsearch.readers.base import Identity, Parser, Reader, folder_from
from sessionsearch.readers.gemini.chat import Document, Log
from sessionsearch.readers.records import Record, decode, mapping, string


class GeminiReader(Reader):
    agent = "gemini"
    top_folders = ("tmp",)
    layout = re.compile(r"/tmp/[^/]+/chats/(?:session-[^/]+|(?P<parent>[^/]+)/[^/]+)\.jsonl?$")

    def home(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", "~") / ".gemini"

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        header = next((record for record in head if "projectHash" in record), {})
        if not (session := string(header, "sessionId")):
            return None
        # A session can have several files: some versions start a new one when they compact.
        started = re.sub(r"\D", "", string(header, "startTime"))
        name = f"{session}-{started}.{'json' if 'messages' in header and len(head) == 1 else 'jsonl'}"
        match, digest = self.match(path), string(header, "projectHash")
        candidates = _folders(path.parents[2 if match["parent"] else 1] if match else None, head)
        cwd = next((folder for folder in candidates if hashlib.sha256(folder.encode()).hexdigest() == digest), "")
        if match and match["parent"]:
            return Identity(match["parent"], name, session, cwd)
        return Identity(session, name, cwd=cwd)

    def parser(self, name: str) -> type[Parser]:
        return Document if name.endswith(".json") else Log

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["gemini", "--resume", session_id]


def _folders(project: Path | None, head: Sequence[Record]) -> Iterator[str]:
    """What may be the working directory, of which the header has a hash. The likeliest come first."""
    if project:
        with suppress(OSError):
            yield (project / ".project_root").read_text("utf-8-sig", "replace").strip()
        with suppress(OSError):
            yield from mapping(decode((project.parent.parent / "projects.json").read_bytes()) or {}, "projects")
    yield from folders.mentioned(head)
