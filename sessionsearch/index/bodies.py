"""How an event's text and rarer fields are stored. Prose stays plain, because ranking reads much of it."""

import msgspec
import zstandard

from sessionsearch.model import PROSE, Event

SHORTEST_COMPRESSED = 200
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Event).decode


class Packer:
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=2).compress

    def pack(self, event: Event) -> tuple[bytes, str | bytes]:
        details = msgspec.structs.replace(event, text="", key="", call="", timestamp=None, branch="", subagent="")
        is_plain = event.kind in PROSE or len(event.text) < SHORTEST_COMPRESSED
        return _encode(details), event.text if is_plain else self.compress(event.text.encode())


def unpack_text(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else zstandard.decompress(stored).decode()


def unpack_details(details: bytes) -> Event:
    return _decode(details)
