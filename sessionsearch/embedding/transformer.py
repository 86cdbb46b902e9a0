"""Any sentence-transformers model or cross-encoder, on a GPU if there is one. Needs the extra `models`."""

import logging
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sessionsearch.errors import ModelUnavailableError
from sessionsearch.settings import cache_folder


class Transformer:
    def __init__(self, name: str, *, download: bool) -> None:
        self.model = _load("SentenceTransformer", name, download=download)
        self.dimensions: int = self.embed(["a"]).shape[1]
        # Other weights under the same name are another model.
        digest = sha256()
        for parameter in self.model.parameters():
            digest.update(parameter.detach().flatten()[:64].float().cpu().numpy().tobytes())
        self.fingerprint = f"{name}:{digest.hexdigest()[:16]}"

    def embed(self, passages: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.model.encode_document(list(passages), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return np.asarray(self.model.encode_query(text, normalize_embeddings=True, show_progress_bar=False), np.float32)


class Reranker:
    def __init__(self, name: str) -> None:
        self.model = _load("CrossEncoder", name, download=True)

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        """Logits: higher is more relevant."""
        pairs = [(query, passage) for passage in passages]
        return [float(s) for s in self.model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False)]


def _load(kind: str, name: str, *, download: bool) -> Any:
    try:
        import sentence_transformers
        from transformers.utils.logging import disable_progress_bar
    except ImportError as error:
        raise ModelUnavailableError(f"{name} needs the extra `models`: install sessionsearch[models]") from error
    disable_progress_bar()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)  # it warns of its own internal calls
    folder = str(cache_folder() / "hub")
    failure = None
    for offline in (True, False) if download else (True,):
        try:
            return getattr(sentence_transformers, kind)(name, cache_folder=folder, local_files_only=offline)
        except Exception as error:  # each library underneath has its own
            failure = error
    reason = str(failure).partition("\n")[0]
    raise ModelUnavailableError(f"{name} could not be loaded ({reason})") from failure
