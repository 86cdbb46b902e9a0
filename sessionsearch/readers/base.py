"""What every reader provides: where an agent's files are, and how their records become events."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec import Struct

from sessionsearch.model import Event, Info, Kind
from sessionsearch.readers.records import Record, utc


class Identity(NamedTuple):
    """Whose file this is."""

    session_id: str
    name: str
    """Tells the session's files apart, and stays the same when one is moved."""
    subagent: str = ""
    cwd: str = ""


class Extract(NamedTuple):
    """A session inside a source that is not a file of its own, such as a database."""

    identity: Identity
    stamp: tuple[int, int]
    """A count and a time in nanoseconds, cheap to get, of which one changes whenever the session does."""
    read: Callable[[], tuple[bytes, bool]]
    """Gives the session as a file, and whether that is all of it. Raises `OSError`."""


class Injected(NamedTuple):
    """Text that a client or hook put into the context. It is archived, but it is not evidence."""

    text: str


class Inherited(NamedTuple):
    """History continues that of another file: its first `size` bytes are fed to the parser next."""

    name_ending: str
    size: int


class Unknown(NamedTuple):
    """A type of record that the reader has never heard of."""

    type: str


Item = Event | Info | Injected | Inherited | Unknown


class Parser(Struct, kw_only=True, omit_defaults=True):
    """Turns one file's records into items, in order.

    Its fields are saved in the index between appends, so they must be small and hold no unmasked text.
    """

    form: ClassVar[Literal["lines", "document", "text"]] = "lines"
    """JSON Lines; one JSON value; or plain text, which is fed as `{"text": ...}`."""

    name: str
    subagent: str = ""
    timestamp: str | None = None
    undated: bool = False
    """Whether the records give no times, so that the file's own stands in."""
    branch: str = ""
    cwd: str = ""

    def feed(self, record: Record) -> Iterator[Item]:
        raise NotImplementedError

    def set_time(self, value: object) -> None:
        """Take the time from an ISO string or epoch milliseconds. Records without one keep the last."""
        self.timestamp = utc(value) or self.timestamp

    def event(self, kind: Kind, key: str, text: str, **fields: Any) -> Event:
        return Event(
            kind=kind, key=key, text=text, timestamp=self.timestamp, branch=self.branch, cwd=self.cwd, **fields
        )


class Reader(ABC):
    agent: ClassVar[str]
    top_folders: ClassVar[tuple[str, ...]]
    """The folders and files in `home` that hold transcripts."""
    layout: ClassVar[re.Pattern[str] | None] = None
    """Matches the path of one of its files from `home` on, where the names of `top_folders` say too little."""

    @abstractmethod
    def home(self) -> Path:
        """The agent's own folder on this machine."""

    def roots(self) -> list[Path]:
        return [self.home() / name for name in self.top_folders]

    def match(self, path: Path) -> re.Match[str] | None:
        return self.layout.search(path.as_posix()) if self.layout else None

    def location(self, path: Path) -> str:
        """Where a file belongs under `home`; just its name if its path does not show that."""
        if self.layout:
            return match[0].lstrip("/") if (match := self.match(path)) else path.name
        for depth in range(len(path.parts) - 2, 0, -1):
            if path.parts[depth] in self.top_folders:
                return "/".join(path.parts[depth:])
        return path.name

    def extracts(self, path: Path) -> list[Extract] | None:
        """The sessions in a source that must not be archived as it is, if this is one. Raises `OSError`."""
        return None

    def companion(self, path: Path) -> Identity | None:
        """Recognise, by its path, a file that goes with a transcript but is not one."""
        return None

    @abstractmethod
    def identify(self, path: Path, head: Sequence[Record]) -> Identity | None:
        """Recognise a transcript by its first records."""

    def guess(self, path: Path) -> Identity | None:
        """Recognise, by its path, a transcript too damaged for `identify`."""
        return None

    @abstractmethod
    def parser(self, name: str) -> type[Parser] | None:
        """The parser for the file with this `Identity.name`, or None if it has nothing to index."""

    @abstractmethod
    def reopen(self, session_id: str, location: str) -> list[str]:
        """The command that resumes a session, when run in its working directory."""


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
