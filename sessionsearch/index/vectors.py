"""The vectors of prose passages, in a sqlite-vec table that belongs to one model."""

import math
from collections.abc import Sequence

import numpy as np
import sqlite_vec
from numpy.typing import NDArray

from sessionsearch.database import json_list
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.index import ids
from sessionsearch.index.catalog import Index
from sessionsearch.model import PROSE

MOST_NEIGHBOURS = 4096


class Vectors:
    def __init__(self, index: Index) -> None:
        if not hasattr(index.db, "enable_load_extension"):
            raise ModelUnavailableError("this Python's SQLite cannot load the vector extension")
        if not index.value("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'"):
            index.db.enable_load_extension(True)
            sqlite_vec.load(index.db)
            index.db.enable_load_extension(False)
        self.index = index

    @property
    def model(self) -> str | None:
        """The fingerprint of the model that made them."""
        fingerprint: str | None = self.index.remembered("vectors")
        return fingerprint

    def start_over(self, model: str, dimensions: int) -> None:
        """Drop every vector, so that those of two models never mix, and queue all prose again."""
        db = self.index.db
        db.execute("DROP TABLE IF EXISTS vectors")
        db.execute(f"CREATE VIRTUAL TABLE vectors USING vec0(embedding int8[{dimensions}])")
        db.execute(f"INSERT OR IGNORE INTO unembedded SELECT id FROM passages WHERE {ids.kind_among('id', PROSE)}")
        self.index.remember("vectors", model)

    def add(self, passage_ids: Sequence[int], vectors: NDArray[np.float32]) -> int:
        """Store the unit vectors of those passages that still lack one, and return how many they were."""
        waiting = set(
            self.index.column(
                "DELETE FROM unembedded WHERE id IN (SELECT value FROM json_each(?)) RETURNING id",
                json_list(passage_ids),
            )
        )
        # A zero vector would lie nearer to every query than most real ones do.
        rows = zip(passage_ids, _quantized(vectors), strict=True)
        self.index.db.executemany(
            "INSERT INTO vectors (rowid, embedding) VALUES (?, vec_int8(?))",
            [(passage, vector.tobytes()) for passage, vector in rows if passage in waiting and vector.any()],
        )
        return len(waiting)

    def nearest(
        self, vector: NDArray[np.float32], count: int, among: str = "", arguments: Sequence[object] = ()
    ) -> dict[int, float]:
        """The nearest passages with their cosines. `among` is a SELECT of ids, applied before the cut."""
        rows = self.index.db.execute(
            "SELECT rowid, distance FROM vectors WHERE embedding MATCH vec_int8(?) AND k = ?"
            + (f" AND rowid IN ({among})" if among else ""),
            (_quantized(vector).tobytes(), min(count, MOST_NEIGHBOURS), *arguments),
        )
        return {passage: 1 - (distance / _scale(len(vector))) ** 2 / 2 for passage, distance in rows}


def _scale(dimensions: int) -> float:
    """Puts 127 at five times the usual size of a unit vector's components."""
    return 127 * math.sqrt(dimensions) / 5


def _quantized(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.asarray(np.rint(vectors * _scale(vectors.shape[-1])).clip(-127, 127), np.int8)
