"""Models that turn text into vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sessionsearch.model import Progress
from sessionsearch.settings import cache_folder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_MODEL = "default"


class Embedder(Protocol):
    fingerprint: str
    """Differs between any two models whose vectors must not be compared."""
    dimensions: int

    def embed(self, passages: Sequence[str]) -> "NDArray[np.float32]":
        """A unit vector for each passage, or zeros for one that has no meaning to the model."""

    def embed_query(self, text: str) -> "NDArray[np.float32]":
        """A unit vector to compare with those of passages."""


def table_folder() -> Path:
    return cache_folder() / "all-MiniLM-L6-v2.table2"


def load(model: str, download: Progress | None = None) -> Embedder:
    """Load a model from this machine. It is fetched only if `download` is given, which hears of the progress."""
    if model == DEFAULT_MODEL:
        from sessionsearch.embedding.table import load_table

        return load_table(download)
    from sessionsearch.embedding.transformer import Transformer

    return Transformer(model, download=download is not None)
