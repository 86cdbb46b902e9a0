"""The vectors of prose passages, in a sqlite-vec table that belongs to one model."""

from collections.abc import Sequence

import numpy as np
import sqlite_vec
from numpy.typing import NDArray

from sessionsearch.errors import ModelUnavailableError
from sessionsearch.index.catalog import Index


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

    def start_over(self, model: str, dimensions: int, prose_mask: int) -> None:
        """Drop every vector, so that those of two models never mix, and queue all prose again."""
        db = self.index.db
        db.execute("DROP TABLE IF EXISTS vectors")
        db.execute(f"CREATE VIRTUAL TABLE vectors USING vec0(embedding bit[{dimensions}])")
        db.execute("INSERT OR IGNORE INTO unembedded SELECT id FROM passages WHERE 1 << (id & 7) & ?", (prose_mask,))
        self.index.remember("vectors", model)
