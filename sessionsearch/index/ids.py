"""Row ids and refs.

A passage's id packs its thread, its position there and its kind, so that a list of matches from FTS5 tells
which session each is in, what is next to it and who wrote it, with no join. An event has its first passage's id.
"""

import re
from collections.abc import Iterable

from sessionsearch.model import KINDS, Kind

THREAD_SHIFT = 32
POSITION_SHIFT = 3
KIND_MASK = (1 << POSITION_SHIFT) - 1

# A ref shows the top 40 bits of a hash, after a letter that no hexadecimal session id starts with.
ALPHABET = "0123456789abcdefghijklmnopqrstuv"
HIDDEN_BITS = 23
REF = re.compile(r"r([0-9a-v]{8})(?:\.([1-9][0-9]{0,6}))?")


def row_id(thread: int, position: int, kind: Kind) -> int:
    return thread << THREAD_SHIFT | position << POSITION_SHIFT | KINDS.index(kind)


def thread_of(row: int) -> int:
    return row >> THREAD_SHIFT


def kind_of(row: int) -> Kind:
    return KINDS[row & KIND_MASK]


def kind_among(column: str, kinds: Iterable[Kind]) -> str:
    """An SQL condition on a column of ids."""
    return f"(1 << ({column} & {KIND_MASK}) & {sum(1 << KINDS.index(kind) for kind in set(kinds))})"


def rows_of(thread: int) -> tuple[int, int]:
    """The first and last id that a thread can hold."""
    return thread << THREAD_SHIFT, (thread + 1 << THREAD_SHIFT) - 1


def format_ref(fingerprint: int, passage: int = 0) -> str:
    shown = fingerprint >> HIDDEN_BITS
    ref = "r" + "".join([ALPHABET[shown >> shift & 31] for shift in range(35, -1, -5)])
    return f"{ref}.{passage}" if passage else ref


def parse_ref(ref: str) -> tuple[int, int, int] | None:
    """The lowest and highest fingerprint that a ref can stand for, and its passage."""
    if not (match := REF.fullmatch(ref.strip("[] ").lower())):
        return None
    lowest = int(match[1], 32) << HIDDEN_BITS
    return lowest, lowest + (1 << HIDDEN_BITS) - 1, int(match[2] or 0)
