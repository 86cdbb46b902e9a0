"""Archive and search coding-agent transcripts, and recover what compaction lost.

from sessionsearch import SessionSearch

with SessionSearch() as history:
    history.ingest()
    hits = history.query("why did we drop the cache?")
"""

TYPE_CHECKING = False  # hooks start often, and importing `typing` would double their time
if TYPE_CHECKING:
    from sessionsearch.api import SessionSearch
    from sessionsearch.errors import NotFoundError, SessionSearchError
    from sessionsearch.model import Event, Hit, Note, Session

_HOMES = {"SessionSearch": "api", "NotFoundError": "errors", "SessionSearchError": "errors"}
__all__ = ["Event", "Hit", "NotFoundError", "Note", "Session", "SessionSearch", "SessionSearchError"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'model')}"), name)
