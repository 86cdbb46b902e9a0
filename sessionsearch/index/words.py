"""Prepare text for FTS5, whose tokenizer splits neither camelCase nor scripts written without spaces."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from operator import add
from string import ascii_lowercase, ascii_uppercase, digits

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character is a token, and so is each pair.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]+")
# Most text beyond ASCII has only accents, dashes and arrows, which its UTF-8 shows far sooner than a search.
STARTS_NO_UNSPACED = bytes([*range(0xE0), 0xE2])
# A text's shape has A for each capital, a for each small letter, 0 for each digit and a space for any other byte.
SHAPE_OF = dict.fromkeys(ascii_uppercase, "A") | dict.fromkeys(ascii_lowercase, "a") | dict.fromkeys(digits, "0")
SHAPES = "".join(SHAPE_OF.get(chr(byte), " ") for byte in range(256)).encode()
HUMP = re.compile(rb"A(?:(?<=[a0].)|(?<=A.)(?=aa))")  # it starts with a literal, which is found quickly
FROM_FIRST_HUMP = re.compile(HUMP.pattern + rb"[^ ]*")
LONGEST_IDENTIFIER = 80
OTHER_WIDTH = re.compile("[\uff01-\uffee]+")
# Logs and JSON print a line break or a colour as letters, which run into the next word.
PRINTED_ESCAPE = r"\\(?:[nrt]|(?:x1[bB]|u001[bB]|033|e)\[[\d;]{0,20}m)"
AFTER_ESCAPE = re.compile(rf"{PRINTED_ESCAPE}(\w{{2,}})".encode())
ENDS_IN_ESCAPE = re.compile(rf"{PRINTED_ESCAPE}\Z")


def spaced(text: str, *, singles: bool = True) -> str:
    """The text with each unspaced run as its overlapping pairs; a query needs no single characters beside them."""

    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        return " ".join(["", *map(add, run, run[1:]), *(run if singles or len(run) == 1 else ""), ""])

    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text).replace("ё", "е").replace("Ё", "Е").replace("\u20e3", " ")
    if not text.encode(errors="replace").translate(None, STARTS_NO_UNSPACED):
        return text
    # The mark that makes a sign an emoji would join the next word.
    text = OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text.replace("\ufe0f", " "))
    return UNSPACED.sub(pairs, text)


def identifier_parts(text: str) -> str:
    """`loadHTTPConfig` as `load HTTP Config`, and so for each identifier in the text."""
    return _identifier_parts(text.encode(errors="replace")).decode()


def is_inner_boundary(text: str, position: int) -> bool:
    """Whether a token starts here, between two letters or digits."""
    shape = text[position - 1 : position + 3].encode("ascii", "replace").translate(SHAPES)
    pair = text[position - 1 : position + 1]
    return bool(HUMP.match(shape, 1) or UNSPACED.search(pair) or ENDS_IN_ESCAPE.search(text, position - 30, position))


def searchable(text: str) -> bytes:
    """The text, followed by the parts of its identifiers: a search finds them whole or by part."""
    data = spaced(text).encode()
    if b"\\" in data:
        data = b" ".join([data, *AFTER_ESCAPE.findall(data)])
    return data + b" " + _identifier_parts(data)


def _identifier_parts(data: bytes) -> bytes:
    shape = data.translate(SHAPES)
    found = [data[shape.rfind(b" ", 0, rest.start()) + 1 : rest.end()] for rest in FROM_FIRST_HUMP.finditer(shape)]
    return (
        b" ".join([_split(word) for word in dict.fromkeys(found) if len(word) < LONGEST_IDENTIFIER]) if found else b""
    )


@lru_cache(maxsize=1 << 16)
def _split(identifier: bytes) -> bytes:
    cuts = [0, *(hump.start() for hump in HUMP.finditer(identifier.translate(SHAPES))), len(identifier)]
    return b" ".join([identifier[start:end] for start, end in pairwise(cuts)])
