"""Prepare text for FTS5, whose tokenizer splits neither camelCase nor scripts written without spaces."""

import re
from functools import lru_cache
from string import ascii_letters, digits

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character is a token, and a word a phrase of them.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"([{UNSPACED_RANGES}])")
# Both start at a capital, which the regex engine finds quickly, and only then look behind.
HUMP = r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))"
FROM_FIRST_HUMP = re.compile(f"({HUMP}[A-Za-z0-9]*)")
BEFORE_HUMP = re.compile(f"(?={HUMP})")
LONGEST_IDENTIFIER = 80


def spaced(text: str) -> str:
    return text if text.isascii() else " ".join(UNSPACED.split(text))


@lru_cache(maxsize=1 << 16)
def split_identifier(word: str) -> str:
    """`loadHTTPConfig` as `load HTTP Config`."""
    return BEFORE_HUMP.sub(" ", word)


def searchable(text: str) -> str:
    """The text, followed by the parts of its identifiers: a search finds them whole or by part."""
    pieces = FROM_FIRST_HUMP.split(text)
    identifiers = dict.fromkeys(
        before[len(before.rstrip(ascii_letters + digits)) :] + rest
        for before, rest in zip(pieces[::2], pieces[1::2], strict=False)
    )
    return " ".join([spaced(text), *[split_identifier(word) for word in identifiers if len(word) < LONGEST_IDENTIFIER]])
