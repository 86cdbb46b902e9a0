"""Turn any text into terms and exact phrases. None of it ever reaches FTS5 as syntax."""

import re
import threading
from functools import cache
from os.path import commonprefix
from typing import NamedTuple
from unicodedata import normalize

from sessionsearch.database import sqlite3
from sessionsearch.errors import QueryTooLongError
from sessionsearch.index import words
from sessionsearch.index.schema import TOKENIZER
from sessionsearch.search.dates import mentioned_period
from sessionsearch.stopwords import STOPWORDS

LONGEST_QUERY = 10_000
MOST_TERMS = 64
SHORTEST_PREFIX = 3
SHORTEST_STEM = 5
PART_WEIGHT = 0.4
QUOTED = re.compile(r'"([^"]*)"|“([^“”]*)”')
SHORTEST_HASH = 7
HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,64}")
INFLECTED = re.compile("[\u0370-\u052f]{4,}")  # Greek and Cyrillic
ALIKE = {"İ": "i", "’": "'", "‘": "'", "“": '"', "”": '"', "Ё": "е", "ё": "е"}
WHY = re.compile(r"\b(?:why|por ?qu[eéê]|pourquoi|warum|perché|почему)\b|为什么|なぜ", re.IGNORECASE)
COMMAND = re.compile(r"\b(?:comm?and[eo]?s?|befehl|how (?:do|can|to)|run)\b|命令|コマンド", re.IGNORECASE)
_scratch_lock = threading.Lock()


class Term(NamedTuple):
    word: str
    """One FTS5 token, in lower case and without accents."""
    stem: str
    weight: float = 1.0
    is_prefix: bool = False
    start: str = ""
    """Any word that starts with this counts as the same."""

    @property
    def expression(self) -> str:
        """For MATCH. The index holds stems, so a prefix that runs past one ("migrati") is also tried shortened."""
        shorter = [self.word[:-n] for n in (1, 2, 3) if self.is_prefix and len(self.word) - n >= SHORTEST_STEM]
        forms = [_quoted(self.word) + "*" * self.is_prefix, *map(_quoted, shorter)]
        return " OR ".join([*forms, _quoted(self.start) + "*"] if self.start else forms)

    @property
    def root(self) -> str:
        """What its inflections start with."""
        return self.start or commonprefix([self.word, self.stem]) or self.word  # noqa: RUF071 (these are not paths)


class Phrase:
    """Text that is matched letter for letter, apart from case and the amount of space."""

    def __init__(self, text: str) -> None:
        self.parts = lower(text).split()
        self.text = " ".join(self.parts)
        self.longest = _forms(max(self.parts, key=len, default=""))
        self.terms = tokens(words.spaced(text, singles=False))
        self.pattern = re.compile(r"\s+".join(f"(?:{'|'.join(map(re.escape, _forms(part)))})" for part in self.parts))

    def find(self, text: str, start: int, end: int) -> tuple[int, int] | None:
        """The first occurrence as whole words that overlaps `text[start:end]`."""
        offset = max(0, start - 2 * len(self.text))
        lowered = lower(text[offset : end + 2 * len(self.text)])
        if any(map(lowered.__contains__, self.longest)):
            for match in self.pattern.finditer(lowered):
                first, last = match.start() + offset, match.end() + offset
                if last > start and first < end and is_boundary(text, first) and is_boundary(text, last):
                    return first, last
        return None


class Query:
    def __init__(self, text: str, *, prefix: bool = False) -> None:
        """With `prefix`, a last word that nothing follows may be unfinished."""
        is_open = prefix and text[-1:].isalpha()
        if len(text) > LONGEST_QUERY:
            raise QueryTooLongError(f"the query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}")
        self.text = text = normalize("NFC", text.encode(errors="replace").decode()).replace("\0", " ").strip()
        quoted = ["".join(groups) for groups in QUOTED.findall(text)]
        self.phrases = [Phrase(phrase) for phrase in dict.fromkeys(quoted) if phrase.strip()]
        self.whole = self.phrases[0] if self.phrases and QUOTED.fullmatch(text) else Phrase(text)
        if is_open and self.whole.terms and len(self.whole.terms[-1].word) >= SHORTEST_PREFIX:
            self.whole.terms[-1] = self.whole.terms[-1]._replace(is_prefix=True)
        parts = [Term(word, stem, PART_WEIGHT) for word, stem, *_ in tokens(words.identifier_parts(text))]
        by_stem: dict[str, Term] = {}
        for term in (*telling(self.whole.terms), *(part for part in parts if part.word not in STOPWORDS)):
            by_stem.setdefault(term.stem, term._replace(start=_start(term.word)))
        self.terms = list(by_stem.values())[:MOST_TERMS]
        self.wants_reason, self.wants_command = bool(WHY.search(text)), bool(COMMAND.search(text))
        self.period = mentioned_period(text)


def _forms(word: str) -> set[str]:
    """File names from macOS have their accents apart."""
    return {word, normalize("NFD", word)}


def _start(word: str) -> str:
    """Commit hashes are written at any length, and FTS5 knows the endings of English alone."""
    if HASH.fullmatch(word):
        return word[:SHORTEST_HASH]
    return word[: max(SHORTEST_STEM - 1, len(word) - 2)] if INFLECTED.fullmatch(word) else ""


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def telling(terms: list[Term]) -> list[Term]:
    """Those that are not stop words; or all, if there are no others."""
    return [term for term in terms if term.word not in STOPWORDS] or terms


def tokens(text: str) -> list[Term]:
    """Ask FTS5 itself, so that query and index agree on every character."""
    if not text.strip():
        return []
    with _scratch_lock, _scratch() as db:
        db.execute("BEGIN")
        found = []
        for table in ("plain", "stemmed"):
            db.execute(f"INSERT INTO {table} VALUES (?)", (text,))
            found.append([row[0] for row in db.execute(f"SELECT term FROM {table}_terms ORDER BY offset")])
        db.rollback()
    return [Term(word, stem) for word, stem in zip(*found, strict=True) if word and stem]  # a lone accent is empty


@cache
def _scratch() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.text_factory = lambda data: data.decode(errors="ignore")  # the stemmer can cut a character in two
    for table, tokenizer in (("plain", TOKENIZER), ("stemmed", f"porter {TOKENIZER}")):
        db.execute(f'CREATE VIRTUAL TABLE {table} USING fts5(text, tokenize="{tokenizer}")')
        db.execute(f"CREATE VIRTUAL TABLE {table}_terms USING fts5vocab({table}, instance)")
    return db


def lower(text: str) -> str:
    """Lower case of the same length, with plain quotation marks."""
    if not text.isascii():
        for character, plain in ALIKE.items():
            text = text.replace(character, plain)
    return text.lower()


def is_boundary(text: str, position: int) -> bool:
    """Whether a word, or a part of an identifier, can start or end here."""
    pair = text[position - 1 : position + 1] if position else ""
    if len(pair) < 2 or not pair.isalnum():
        return True
    return words.is_inner_boundary(text, position)
