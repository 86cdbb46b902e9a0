"""How an event's text and rarer fields are stored. Prose stays plain, because ranking reads much of it."""

import msgspec
import zstandard
from msgspec.structs import replace

from sessionsearch.model import PROSE, Event

SHORTEST_COMPRESSED = 200
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[Event, int]).decode


class Packer:
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=2).compress

    def pack(self, event: Event) -> tuple[bytes, str | bytes]:
        repeated = len(event.command) if event.text.endswith(event.command) else 0  # a call's text mostly ends in it
        command = "" if repeated else event.command
        details = replace(event, text="", key="", call="", timestamp=None, branch="", subagent="", command=command)
        is_plain = event.kind in PROSE or len(event.text) < SHORTEST_COMPRESSED
        return _encode((details, repeated)), event.text if is_plain else self.compress(event.text.encode())


def unpack_text(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else zstandard.decompress(stored).decode()


def unpack(details: bytes, stored: str | bytes) -> Event:
    event, repeated = _decode(details)
    event.text = unpack_text(stored)
    if repeated:
        event.command = event.text[-repeated:]
    return event
