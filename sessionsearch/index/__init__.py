"""`index.db`: sessions, events, passages and their search tables. Everything in it comes from the archive."""

from sessionsearch.index.catalog import Index, Thread

__all__ = ["Index", "Thread"]
