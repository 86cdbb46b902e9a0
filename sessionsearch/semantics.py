"""Load a store's models when they are first needed, and keep its vectors current."""

import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sessionsearch import embedding
from sessionsearch.errors import BusyError, ModelUnavailableError
from sessionsearch.model import Progress, no_progress
from sessionsearch.search.engine import Models, Rerank
from sessionsearch.store import Store

if TYPE_CHECKING:
    from sessionsearch.embedding import Embedder

EMBEDDING_SECONDS = 0.25


class Semantics:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._loaded: dict[str, Embedder] = {}

    @property
    def name(self) -> str:
        """The model last chosen with `ingest --model`. The archive keeps it, so it outlasts a rebuild."""
        return self.store.archive.remembered("model") or embedding.DEFAULT_MODEL

    def _load(self, name: str, download: Progress | None = None) -> "Embedder":
        if name not in self._loaded:
            self._loaded[name] = embedding.load(name, download)
        return self._loaded[name]

    def is_quick_and_here(self) -> bool:
        return self.name == embedding.DEFAULT_MODEL and (embedding.table_folder() / "table.npy").exists()

    def update(self, model: str | None, progress: Progress) -> int:
        """Fetch the model if need be, switch to it, and embed what is waiting. Returns the number of passages."""
        index = self.store.index
        is_here = self.name != embedding.DEFAULT_MODEL or self.is_quick_and_here()
        if not model and is_here and not index.value("SELECT 1 FROM unembedded"):
            return 0
        from sessionsearch.ingest.embedding import embed_waiting

        if model and model != embedding.DEFAULT_MODEL:
            model = str(folder.resolve()) if (folder := Path(model).expanduser()).is_dir() else model
            with suppress(ModelUnavailableError):  # ranking does without it
                self._load(embedding.DEFAULT_MODEL, progress)
        embedder = self._load(model or self.name, progress)
        if model:
            with self.store.archive.writing():
                self.store.archive.remember("model", model)
        return embed_waiting(index, embedder, progress)

    def for_query(self) -> Models:
        """The models, with vectors brought as far up to date as a moment allows. Nothing is fetched."""
        from sessionsearch.embedding.table import WordTable
        from sessionsearch.ingest.embedding import embed_waiting

        embedder, index = self._load(self.name), self.store.index
        is_whole_job = index.remembered("vectors") is None and isinstance(embedder, WordTable)
        with suppress(BusyError), index.impatient():
            embed_waiting(index, embedder, no_progress, None if is_whole_job else time.monotonic() + EMBEDDING_SECONDS)
        if index.remembered("vectors") != embedder.fingerprint:
            raise ModelUnavailableError("the vectors are still being made")
        table = None
        with suppress(ModelUnavailableError):
            table = self._load(embedding.DEFAULT_MODEL)
        return Models(embedder, table if isinstance(table, WordTable) else None)

    @cached_property
    def rerank(self) -> Rerank:
        from sessionsearch.embedding.transformer import Reranker

        return Reranker(self.store.settings.reranker).scores
