"""`SessionSearch`: what every front end calls. Its methods are grouped by job, one module each."""

from sessionsearch.api.archiving import Archiving
from sessionsearch.api.recovering import Recovering
from sessionsearch.api.sharing import Sharing


class SessionSearch(Archiving, Recovering, Sharing):
    """A store of transcripts. Use an instance from one thread at a time; any number of processes can share a store."""
