"""All that can be worked out about an event before taking the write lock."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from msgspec import Struct

from sessionsearch.index import bodies, passages, words
from sessionsearch.model import Event

OPENING_CHARACTERS = 1000


class Entry(Struct, array_like=True, gc=False):
    event: Event
    """Without its bulk, which is in the other fields. Text that may become a title keeps its opening."""
    fingerprint: int
    details: bytes
    stored_text: Any
    spans: list[tuple[int, int]]
    documents: list[bytes]


def prepare(session_id: str, events: Iterable[Event]) -> list[Entry]:
    """The entries take the events over."""
    entries, packer = [], bodies.Packer()
    for event in events:
        text = event.text
        spans = passages.cut(text, event.kind)
        documents = [words.searchable(text[start:end]) for start, end in spans]
        entries.append(Entry(event, fingerprint(session_id, event), *packer.pack(event), spans, documents))
        event.text, event.command = text[:OPENING_CHARACTERS] if event.kind in ("user", "system") else "", ""
    return entries


def fingerprint(session_id: str, event: Event) -> int:
    """The same for an event wherever and whenever it is read, so it is indexed once and its ref lasts."""
    parts = session_id, event.subagent, event.kind, event.key, event.call, event.text
    return int.from_bytes(blake2b("\0".join(parts).encode(), digest_size=8).digest()) >> 1
