"""Claude Code: where its files are and whose they are."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sessionsearch.model import Info
from sessionsearch.readers.base import Identity, Item, Parser, Reader, folder_from
from sessionsearch.readers.claude.transcript import BOOKKEEPING, CHAIN, CUSTOM_TITLE, TITLES, Transcript
from sessionsearch.readers.records import UUID, Record, mapping, string

SUBAGENT_FILE = re.compile(r"agent-(.+?)\.(?:jsonl|meta\.json)", re.IGNORECASE)
SPILLS = "tool-results"


class ClaudeReader(Reader):
    agent = "claude"
    top_folders = ("projects",)

    def home(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")

    def roots(self) -> list[Path]:
        return [*super().roots(), folder_from("XDG_CONFIG_HOME", "~/.config") / "claude" / "projects"]

    def companion(self, path: Path) -> Identity | None:
        depth = next((n for n in range(len(path.parts) - 2, 0, -1) if UUID.fullmatch(path.parts[n])), None)
        if depth is None:
            return None
        session, inside = path.parts[depth], path.parts[depth + 1 :]
        name = "/".join(inside)
        if inside[0] == SPILLS or name == "custom-title.json":
            return Identity(session, name)
        if inside[0] != "subagents":
            return None
        if not (subagent := SUBAGENT_FILE.fullmatch(path.name)):
            return Identity(session, name)
        return Identity(session, name, subagent[1]) if name.endswith(".meta.json") else None

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        chain = [r for r in head if string(r, "type") in CHAIN and ("uuid" in r or "sessionId" in r)]
        if any("parts" in mapping(record, "message") for record in chain):
            return None  # Qwen Code has the same envelope
        if not any("message" in record for record in chain):
            bookkeeping = any(string(record, "type") in BOOKKEEPING | TITLES.keys() for record in head)
            return self.guess(path) if bookkeeping else None
        recorded = next(filter(None, (string(record, "sessionId") for record in head)), "")
        cwd = next(filter(None, (string(record, "cwd") for record in chain)), "")
        stem = path.name.partition(".")[0]
        named = SUBAGENT_FILE.match(path.name)
        if recorded and not UUID.fullmatch(stem) and all(record.get("isSidechain") for record in chain):
            subagent = string(chain[0], "agentId") or (named[1] if named else stem)
            return Identity(recorded, f"agent-{subagent}.jsonl", subagent, cwd)
        session = stem if UUID.fullmatch(stem) else recorded or stem
        return Identity(session, f"{session}.jsonl", cwd=cwd)

    def guess(self, path: Path) -> Identity | None:
        if path.suffix.lower() != ".jsonl":
            return None
        if UUID.fullmatch(path.stem):
            return Identity(path.stem, f"{path.stem}.jsonl")
        sessions = [part for part in path.parts if UUID.fullmatch(part)]
        if sessions and (subagent := SUBAGENT_FILE.fullmatch(path.name)):
            return Identity(sessions[-1], f"agent-{subagent[1]}.jsonl", subagent[1])
        return None

    def parser(self, name: str) -> type[Parser] | None:
        if name.startswith(f"{SPILLS}/"):
            return Spill if name.endswith((".txt", ".json", ".md", ".log")) else None
        if name.endswith((".meta.json", "custom-title.json")):
            return Title
        return None if "/" in name else Transcript

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["claude", "--resume", session_id]


class Spill(Parser):
    """The whole of a tool result, of which the transcript has a preview under the same key."""

    form = "text"

    def feed(self, record: Record) -> Iterator[Item]:
        yield self.event("tool_result", self.name, string(record, "text"))


class Title(Parser):
    form = "document"

    def feed(self, record: Record) -> Iterator[Item]:
        yield Info(title=string(record, "customTitle", "description"), title_rank=CUSTOM_TITLE)
