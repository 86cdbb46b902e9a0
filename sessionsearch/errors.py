"""The errors that callers can act on. Each message names the cause."""


class SessionSearchError(Exception):
    """Bad input, or a store that cannot be used."""


class NotFoundError(SessionSearchError):
    """No session, passage or note matches."""


class BusyError(SessionSearchError):
    """Another process is writing to the store."""


class UnwritableError(BusyError):
    """The store is read-only, or its disk is full. It can still be read."""


class DamagedError(SessionSearchError):
    """Stored data cannot be read back."""

    def __init__(self, message: str, path: object = None) -> None:
        super().__init__(message)
        self.path = path
        """The database that is damaged as a whole, if one is."""


class ModelUnavailableError(SessionSearchError):
    """The embedding or reranking model cannot be loaded."""


class QueryTooLongError(SessionSearchError):
    """The query is over the limit."""
