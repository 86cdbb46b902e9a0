"""The errors that callers can act on. Each message names the cause."""


class SessionSearchError(Exception):
    """Bad input, or a store that cannot be used."""


class NotFoundError(SessionSearchError):
    """No session, passage or note matches."""


class BusyError(SessionSearchError):
    """Another process is writing to the store."""


class DamagedError(SessionSearchError):
    """Stored data cannot be read back."""


class ModelUnavailableError(SessionSearchError):
    """The embedding or reranking model cannot be loaded."""
