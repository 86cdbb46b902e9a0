"""Prepare text for FTS5, whose tokenizer splits neither camelCase nor scripts written without spaces."""

import re
import unicodedata
from functools import lru_cache
from operator import add
from string import ascii_letters, digits

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character is a token, and so is each pair.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]+")
# Both start at a capital, which the regex engine finds quickly, and only then look behind.
HUMP = r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))"
FROM_FIRST_HUMP = re.compile(f"({HUMP}[A-Za-z0-9]*)")
BEFORE_HUMP = re.compile(f"(?={HUMP})")
ALPHANUMERIC = ascii_letters + digits
LONGEST_IDENTIFIER = 80


def spaced(text: str, *, singles: bool = True) -> str:
    """The text with each unspaced run as its overlapping pairs; a query needs no single characters beside them."""

    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        return " ".join(["", *map(add, run, run[1:]), *(run if singles or len(run) == 1 else ""), ""])

    return text if text.isascii() else UNSPACED.sub(pairs, unicodedata.normalize("NFC", text))


@lru_cache(maxsize=1 << 16)
def split_identifier(word: str) -> str:
    """`loadHTTPConfig` as `load HTTP Config`."""
    return BEFORE_HUMP.sub(" ", word)


def identifier_parts(text: str) -> str:
    pieces = FROM_FIRST_HUMP.split(text)
    heads = [before[len(before.rstrip(ALPHANUMERIC)) :] for before in pieces[:-1:2]]
    identifiers = dict.fromkeys(map(add, heads, pieces[1::2]))
    return " ".join([split_identifier(word) for word in identifiers if len(word) < LONGEST_IDENTIFIER])


def searchable(text: str) -> str:
    """The text, followed by the parts of its identifiers: a search finds them whole or by part."""
    return f"{spaced(text)} {identifier_parts(text)}"
