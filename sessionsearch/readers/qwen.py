"""Qwen Code: Claude Code's envelope around the Gemini API's parts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sessionsearch.model import Compaction, Event, Info
from sessionsearch.readers import genai
from sessionsearch.readers.base import Identity, Injected, Item, Parser, Reader, Unknown, folder_from
from sessionsearch.readers.records import UUID, Record, first, integer, mapping, objects, string

HUMAN_SUBTYPES = ("", "mid_turn_user_message")
INJECTED = ("<qwen:", "<system-reminder>")


class QwenReader(Reader):
    agent = "qwen"
    top_folders = ("projects",)
    layout = re.compile(
        rf"/projects/[^/]+/(?:chats/(?:archive/)?(?P<id>{UUID.pattern})|subagents/{UUID.pattern}/[^/]+)\.jsonl$"
    )

    def home(self) -> Path:
        return folder_from("QWEN_RUNTIME_DIR", str(folder_from("QWEN_HOME", "~/.qwen")))

    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        chain = [record for record in head if "uuid" in record and "parts" in mapping(record, "message")]
        session, cwd = path.stem if UUID.fullmatch(path.stem) else first(chain, "sessionId"), first(chain, "cwd")
        if not (chain and session):
            return None
        if all(record.get("isSidechain") for record in chain):
            subagent = first(chain, "agentId") or path.stem
            return Identity(first(chain, "sessionId") or session, f"agent-{subagent}.jsonl", subagent, cwd)
        return Identity(session, f"{session}.jsonl", cwd=cwd)

    def guess(self, path: Path) -> Identity | None:
        match = self.match(path)
        return Identity(match["id"], path.name) if match and match["id"] else None

    def parser(self, name: str) -> type[Parser]:
        return Chat

    def reopen(self, session_id: str, location: str) -> list[str]:
        return ["qwen", "--resume", session_id]


class Chat(genai.Parts):
    def feed(self, record: Record) -> Iterator[Item]:
        kind, subtype, key = string(record, "type"), string(record, "subtype"), string(record, "uuid", "timestamp")
        parts, payload = genai.parts_of(mapping(record, "message").get("parts")), mapping(record, "systemPayload")
        self.set_time(record.get("timestamp"))
        self.cwd, self.branch = string(record, "cwd") or self.cwd, string(record, "gitBranch") or self.branch
        if parent := string(mapping(record, "forkedFrom"), "sessionId"):
            yield Info(parent=parent)
        if subtype == "rewind":
            yield from self.branch_from(key, string(record, "parentUuid"))
        elif kind == "user":
            yield from self._user(key, record, parts)
        elif kind == "assistant":
            yield from self.reply(key, parts)
        elif kind == "tool_result":
            status = string(mapping(record, "toolCallResult"), "status")
            yield from (self.result(key, response, status) for response in genai.responses(parts))
        elif subtype == "chat_compression":
            yield from self._compaction(key, payload)
        elif subtype == "custom_title":
            yield Info(title=string(payload, "customTitle"), title_rank=1)
        elif kind != "system":
            yield Unknown(kind)
        self.remember(key, parts)
        self.passed(key, key)

    def _user(self, key: str, record: Record, parts: list[Record]) -> Iterator[Item]:
        injected = [part for part in parts if string(part, "text").lstrip().startswith(INJECTED)]
        yield from (Injected(string(part, "text")) for part in injected)
        text = string(mapping(record, "systemPayload"), "displayText")
        text = text or genai.text_of([part for part in parts if part not in injected])
        provenance = string(record, "provenance")
        is_human = provenance == "real_user" if provenance else string(record, "subtype") in HUMAN_SUBTYPES
        yield from self.say("user" if is_human else "system", key, text)

    def _compaction(self, key: str, payload: Record) -> Iterator[Event]:
        history = [genai.parts_of(content.get("parts")) for content in objects(payload, "compressedHistory")]
        if not history:
            return
        kept = [original for parts in history for original in self.originals(parts)]
        summaries = (genai.text_of(parts) for parts in history if not self.originals(parts))
        summary = next((text for text in summaries if text and not text.startswith(INJECTED)), "")
        self.keep_only(kept)
        tokens = integer(mapping(payload, "info"), "originalTokenCount")
        yield self.event("summary", key, summary, effect=Compaction(kept=tuple(kept), tokens_before=tokens))
