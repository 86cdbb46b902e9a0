"""`SessionSearch`: what every front end calls. Its methods are grouped by job, one module each."""

from sessionsearch.api.archiving import Archiving
from sessionsearch.api.searching import Searching
from sessionsearch.api.sharing import Sharing


class SessionSearch(Archiving, Searching, Sharing):
    """A store of transcripts. Use an instance from one thread at a time; any number of processes can share a store."""
