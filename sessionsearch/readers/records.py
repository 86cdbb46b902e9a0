"""JSON records in which any field may be missing or of another type."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import msgspec

from sessionsearch.model import timestamp

Record = dict[str, Any]

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_NORMAL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)
_decode = msgspec.json.Decoder().decode


def decode(data: bytes | str) -> Record | None:
    """The JSON object in `data`, or None."""
    try:
        try:
            value = _decode(data)
        except (msgspec.DecodeError, UnicodeError):
            # Clients cut strings in mid-character, which leaves lone surrogates that only `json` accepts.
            import json

            text = data if isinstance(data, str) else data.decode("utf-8-sig", "replace")
            lenient = json.loads(text.strip("\0"), strict=False)
            value = json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def decode_all(line: bytes) -> list[Record]:
    """The objects on a line: several, if a client left out the line ends between them."""
    if (record := decode(line)) is not None:
        return [record]
    try:
        values = msgspec.json.Decoder(Record).decode_lines(line)
    except (ValueError, RecursionError):
        return []
    return values


def first(records: Iterable[Record], *names: str) -> str:
    """The first string that any of these records has in such a field."""
    return next(filter(None, (string(record, *names) for record in records)), "")


def string(record: Record, *names: str) -> str:
    """The first of these fields that is a string with something in it."""
    for name in names:
        value = record.get(name)
        if value and isinstance(value, str):
            return value
    return ""


def integer(record: Record, name: str) -> int | None:
    value = record.get(name)
    return value if type(value) is int and abs(value) < 1 << 63 else None


def mapping(record: Record, *path: str) -> Record:
    """The object at a path of fields, or an empty one."""
    for name in path:
        value = record.get(name)
        record = value if isinstance(value, dict) else {}
    return record


def objects(record: Record, name: str) -> list[Record]:
    value = record.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(record: Record, name: str) -> list[str]:
    value = record.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def texts(record: Record, name: str) -> list[str]:
    """The text in a field that is either a string or a list of blocks."""
    if text := string(record, name):
        return [text]
    return [text for block in objects(record, name) if (text := string(block, "text"))]


def described(arguments: object) -> str:
    """A tool's arguments as lines of `name: value`, with their text unescaped."""
    if isinstance(arguments, dict):
        return "\n".join(f"{name}: {text}" for name, value in arguments.items() if (text := described(value)))
    if isinstance(arguments, list):
        return "\n".join(map(described, arguments))
    return "" if arguments is None else str(arguments)


def plain_id(id: str) -> str:
    """Ids end up in terminals, commands and file names."""
    return re.sub(r"^-|[^\w.:@-]", "_", id[:200])


def utc(value: object) -> str | None:
    """An ISO time or epoch milliseconds as a `timestamp`, or None if it is neither."""
    try:
        if isinstance(value, str):
            if _NORMAL_TIME.fullmatch(value):
                return value
            moment = datetime.fromisoformat(value)
        elif isinstance(value, int | float):
            moment = datetime.fromtimestamp(value / 1000, UTC)
        else:
            return None
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError, OSError):
        return None
