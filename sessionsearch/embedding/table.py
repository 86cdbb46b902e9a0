"""The default model: all-MiniLM-L6-v2, run once over its own vocabulary, so that text is embedded by lookup."""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sessionsearch.embedding import table_folder
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.model import Progress

FIRST_WORD = 1996
"""From this token on, the vocabulary holds words by falling frequency. Before it come single characters."""
UNKNOWN_TOKEN = 100
MOST_CACHED_WORDS = 150_000
# 0xE2 starts the UTF-8 of dashes, quotes and arrows. The rest of such a character is dropped in decoding.
SEPARATORS = bytes(32 if byte == 0xE2 or (byte < 128 and not chr(byte).isalnum()) else byte for byte in range(256))


def words_of(text: str) -> list[str]:
    return text.lower().encode().translate(SEPARATORS).decode(errors="ignore").split() or [""]


def load_table(download: Progress | None = None) -> "WordTable":
    folder = table_folder()
    try:
        return WordTable(folder)
    except Exception as error:  # tokenizers raises nothing narrower
        if download is None:
            raise ModelUnavailableError(
                "the embedding model is not here yet; `sessionsearch ingest` fetches it"
            ) from error
    from sessionsearch.embedding.preparation import prepare_table

    prepare_table(folder, download)
    return WordTable(folder)


class WordTable:
    """Gives each word that it meets a row in `vectors`, `weights` and `pieces`."""

    def __init__(self, folder: Path) -> None:
        self.table: NDArray[np.float32] = np.asarray(np.load(folder / "table.npy", mmap_mode="r"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.dimensions: int = self.table.shape[1]
        self.fingerprint = f"{folder.name}:{crc32(self.table[FIRST_WORD].round(1).tobytes()):08x}"
        # Zipf's law stands in for frequencies, so a passage's vector never depends on what else was ingested.
        rank = np.maximum(np.arange(len(self.table), dtype=np.float32) - FIRST_WORD, 10)
        self.token_weights = rank / (rank + 100)
        self.token_weights[UNKNOWN_TOKEN] = 0
        self._start_cache(MOST_CACHED_WORDS)

    def _start_cache(self, size: int) -> None:
        self.row_of: dict[str, int] = {}
        self.vectors = np.empty((size, self.dimensions), np.float32)
        self.weights = np.empty(size, np.float32)
        self.pieces = np.empty(size, np.int32)

    def rows(self, groups: Sequence[Sequence[str]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows of all the groups' words, and where each group starts. They hold until the next call."""
        words = list(chain.from_iterable(groups))
        rows = np.fromiter(map(self.row_of.get, words, repeat(-1)), np.intp, len(words))
        unknown = [words[place] for place in np.flatnonzero(rows < 0).tolist()]
        if new := set(unknown):
            if len(self.row_of) + len(new) > len(self.vectors):
                self._start_cache(max(MOST_CACHED_WORDS, len(set(words))))
                return self.rows(groups)
            self._learn(list(new))
            rows[rows < 0] = list(map(self.row_of.__getitem__, unknown))
        return rows, np.cumsum([0, *map(len, groups)])[:-1]

    def _learn(self, words: list[str]) -> None:
        encodings = self.tokenizer.encode_batch_fast(words, add_special_tokens=False)
        pieces = [encoding.ids or [UNKNOWN_TOKEN] for encoding in encodings]
        counts = np.fromiter(map(len, pieces), np.intp, len(pieces))
        tokens, starts = np.fromiter(chain.from_iterable(pieces), np.intp), counts.cumsum() - counts
        rows = slice(len(self.row_of), len(self.row_of) + len(words))
        sums = self.table[tokens[starts]]
        for piece in range(1, counts.max()):
            longer = np.flatnonzero(counts > piece)
            sums[longer] += self.table[tokens[starts[longer] + piece]]
        self.vectors[rows] = unit(sums)
        is_word = np.fromiter(map(str.isalpha, words), bool, len(words))
        self.weights[rows] = np.maximum.reduceat(self.token_weights[tokens], starts) * np.where(is_word, 1, 0.3)
        self.pieces[rows] = counts
        self.row_of.update(zip(words, range(rows.start, rows.stop), strict=True))

    def embed(self, passages: Sequence[str]) -> NDArray[np.float32]:
        rows, starts = self.rows([words_of(passage) for passage in passages])
        weights, sums = self.weights[rows], np.empty((len(passages), self.dimensions), np.float32)
        for total, (start, end) in zip(sums, pairwise([*starts.tolist(), len(rows)]), strict=True):
            np.dot(weights[start:end], self.vectors.take(rows[start:end], axis=0), out=total)
        return unit(sums)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self.embed([text]).ravel()


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
