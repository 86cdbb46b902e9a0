"""One store: its folder, settings, archive and index, each opened when first needed."""

import platform
from functools import cached_property
from pathlib import Path

from sessionsearch.archive import Archive
from sessionsearch.errors import DamagedError
from sessionsearch.index import Index
from sessionsearch.settings import Settings, load_settings


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.machine = platform.node()

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.home / "archive.db")

    @cached_property
    def index(self) -> Index:
        archive_id = self.archive.remembered("id")  # first, so that a newer archive is refused with nothing touched
        try:
            index = vars(self)["index"] = Index(self.home / "index.db")  # so that `discard_index` can close it
            made_from = index.remembered("archive")
        except DamagedError:
            self.discard_index()
            index, made_from = Index(self.home / "index.db"), None
        if made_from not in (None, archive_id):
            index.clear()
        return index

    def discard_index(self) -> None:
        """Delete an index that is too damaged to be emptied."""
        if index := vars(self).pop("index", None):
            index.close()
        for suffix in ("-wal", "-shm", ""):
            (self.home / f"index.db{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        for name in ("index", "archive"):
            if database := vars(self).pop(name, None):
                database.close()
