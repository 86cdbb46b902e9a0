"""The vectors of prose passages. They belong to one model at a time.

sqlite-vec scans one bit per dimension for a shortlist, and a plain table has the bytes that rank it.
"""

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

Floats = NDArray[np.float32]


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
        db.execute("DELETE FROM embeddings")
        db.execute("DROP TABLE IF EXISTS vectors")
        db.execute(f"CREATE VIRTUAL TABLE vectors USING vec0(signs bit[{-(-dimensions // 8) * 8}])")
        db.execute(f"INSERT OR IGNORE INTO unembedded SELECT id FROM passages WHERE {ids.kind_among('id', PROSE)}")
        self.index.remember("vectors", model)

    def add(self, passage_ids: Sequence[int], vectors: Floats) -> int:
        """Store the unit vectors of those passages that still lack one, and return how many they were."""
        sql = "DELETE FROM unembedded WHERE id IN (SELECT value FROM json_each(?)) RETURNING id"
        waiting = set(self.index.column(sql, json_list(passage_ids)))
        quantized = np.rint(vectors * _scale(vectors)).clip(-127, 127).astype(np.int8)
        rows = zip(passage_ids, map(bytes, quantized.view(np.uint8)), map(bytes, _signs(vectors)), strict=True)
        new = [row for row in rows if row[0] in waiting and any(row[1])]  # a zero vector stands for nothing
        self.index.db.executemany("INSERT INTO embeddings VALUES (?, ?)", [row[:2] for row in new])
        self.index.db.executemany(
            "INSERT INTO vectors (rowid, signs) VALUES (?, vec_bit(?))", [row[::2] for row in new]
        )
        return len(waiting)

    def shortlist(self, vector: Floats, count: int, condition: str = "", arguments: Sequence[object] = ()) -> list[int]:
        """Roughly the nearest passages. A condition on `embeddings.id` applies before the cut."""
        select = "SELECT rowid, distance FROM vectors WHERE signs MATCH vec_bit(?) AND k = ?"
        signs, count = _signs(vector).tobytes(), min(count, MOST_NEIGHBOURS)
        if condition:
            among = f"rowid IN (SELECT id FROM embeddings WHERE {condition})"
            return self.index.column(f"{select} AND {among}", signs, count, *arguments)
        # The scan's time grows with k, unless a bound on the distance leaves it few to choose from.
        few = self.index.rows(select, signs, count // 9 + 1)
        bound = max((distance for _, distance in few), default=0) + len(vector) // 24
        return self.index.column(f"{select} AND distance <= ?", signs, count, bound)

    def cosines(self, vector: Floats, condition: str, arguments: Sequence[object]) -> dict[int, float]:
        """With every passage that meets a condition on `embeddings.id`."""
        rows = self.index.db.execute(f"SELECT id, vector FROM embeddings WHERE {condition}", arguments).fetchall()
        matrix = np.frombuffer(b"".join([row[1] for row in rows]), np.int8).reshape(len(rows), len(vector))
        return dict(zip([row[0] for row in rows], (matrix @ (vector / _scale(vector))).tolist(), strict=True))


def _scale(vectors: Floats) -> float:
    """Puts 127 at five times the usual size of a unit vector's components."""
    return 127 * math.sqrt(vectors.shape[-1]) / 5


def _signs(vectors: Floats) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=-1)
