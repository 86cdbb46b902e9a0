"""Names that come with a transcript or an archive, made fit to show."""

from functools import lru_cache

from sessionsearch.masking import clean


@lru_cache(maxsize=1024)
def label(text: str) -> str:
    """A name that many events repeat, masked and on one line."""
    return clean(text).replace("\n", " ")
