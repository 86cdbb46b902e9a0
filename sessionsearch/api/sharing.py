"""Taking history out of the store: exporting it, and forgetting it."""

from sessionsearch.api.base import Base


class Sharing(Base):
    pass
