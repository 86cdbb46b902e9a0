"""Give a vector to every prose passage that lacks one."""

import time

from sessionsearch.embedding import Embedder
from sessionsearch.index import Index
from sessionsearch.index.vectors import Vectors
from sessionsearch.model import Progress

BATCH = 2048
HURRIED_BATCH = 128


def embed_waiting(index: Index, embedder: Embedder, progress: Progress, deadline: float | None = None) -> int:
    """Return how many passages were embedded."""
    vectors = Vectors(index)
    if vectors.model != embedder.fingerprint:
        with index.writing():
            if vectors.model != embedder.fingerprint:
                vectors.start_over(embedder.fingerprint, embedder.dimensions)
    waiting = index.column("SELECT id FROM unembedded")
    size, added = BATCH if deadline is None else HURRIED_BATCH, 0
    for start in range(0, len(waiting), size):
        if not (passages := index.passages(waiting[start : start + size])):
            continue
        embedded = embedder.embed([passage.text for passage in passages])
        with index.writing():
            if vectors.model != embedder.fingerprint:
                break  # another process has switched models
            added += vectors.add([passage.id for passage in passages], embedded)
        progress("Embedding", start + len(passages), len(waiting))
        if deadline is not None and time.monotonic() > deadline:
            break
    return added
