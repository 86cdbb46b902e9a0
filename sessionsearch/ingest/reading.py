"""Read an archived file on from where the index stopped."""

from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import msgspec
import zstandard

from sessionsearch.archive import Archive, Version
from sessionsearch.archive.labels import label
from sessionsearch.errors import SessionSearchError
from sessionsearch.ingest import lines
from sessionsearch.ingest.screening import Screen
from sessionsearch.model import Event, Info
from sessionsearch.readers import READERS
from sessionsearch.readers.base import Inherited, Injected, Parser, Unknown
from sessionsearch.readers.records import Record, decode, decode_all, plain_id

DEEPEST_INHERITANCE = 50


class Bookmark(NamedTuple):
    """A row of `streams`."""

    size: int = -1
    """The version's size when its end was last reached."""
    position: int = 0
    line: int = 0
    bad_lines: int = 0


class Piece(NamedTuple):
    """What lies between two bookmarks."""

    version: Version
    start: Bookmark
    end: Bookmark
    state: bytes
    infos: list[Info]
    warnings: list[str]


class Reading:
    def __init__(self, archive: Archive, version: Version, start: Bookmark, state: bytes | None) -> None:
        self.archive, self.version, self.start = archive, version, start
        _, self.position, self.line, _ = start
        reader = READERS.get(version.key.agent)
        parser_type = reader.parser(version.key.name) if reader else None
        self.parser: Parser | None = (
            parser_type(name=version.key.name, subagent=version.key.subagent) if parser_type else None
        )
        self.screen = Screen()
        if state and parser_type and parser_type.form == "lines":
            saved = msgspec.msgpack.decode(zstandard.decompress(state))
            self.parser, self.screen = msgspec.convert(saved[0], parser_type), msgspec.convert(saved[1], Screen)
        self.events: list[Event] = []
        self.infos: list[Info] = []
        self.bad: list[int] = []
        self.unknown: Counter[str] = Counter()
        self.inherited_from = [version.file]

    def pieces(self, piece_bytes: int) -> Iterator[tuple[Piece, list[Event]]]:
        faults = []
        try:
            if self.parser and self.parser.form == "lines":
                yield from self._read_lines(self.parser, piece_bytes)
            elif self.parser:
                self._read_whole(self.parser)
        except SessionSearchError as error:
            faults.append(f"not indexed to its end: {error}")
        yield self._piece(self.version.size, faults)

    def _open(self, version: Version, position: int) -> BinaryIO:
        if not version.key.name.endswith(".zst"):
            return self.archive.open(version, position)
        source = lines.decompressed(self.archive.open(version), version.size)
        while position and (skipped := source.read(min(position, 1 << 20))):
            position -= len(skipped)
        return source

    def _read_lines(self, parser: Parser, piece_bytes: int) -> Iterator[tuple[Piece, list[Event]]]:
        for line, size in lines.read_lines(self._open(self.version, self.position)):
            is_blank = line is not None and line.isspace()
            records = decode_all(line) if line and not is_blank else []
            is_ended = line is None or line.endswith(b"\n")
            if not records and not is_ended:
                return  # it is still being written
            if not is_blank and not self._feed(parser, records):
                self.bad.append(self.line + 1)
            self.position, self.line = self.position + size, self.line + is_ended
            if self.position - self.start.position >= piece_bytes:
                yield self._piece(self.start.size, [])

    def _read_whole(self, parser: Parser) -> None:
        if self.version.size > lines.LONGEST_LINE:
            raise SessionSearchError(f"it is larger than {lines.LONGEST_LINE >> 20} MiB")
        data = self.archive.open(self.version).read()
        record = {"text": data.decode("utf-8-sig", "replace")} if parser.form == "text" else decode(data)
        self.position = len(data)
        if not self._feed(parser, [] if record is None else [record]):
            self.bad.append(1)

    def _feed(self, parser: Parser, records: list[Record]) -> bool:
        """Whether there were any, and they could be read."""
        if parser.undated:
            parser.set_time(self.version.modified // 1_000_000)
        try:
            for record in records:
                for item in parser.feed(record):
                    if isinstance(item, Unknown):
                        self.unknown[label(item.type)[:40]] += 1
                    elif isinstance(item, Inherited):
                        self._inherit(parser, item)
                    else:
                        self._keep(item)
        except RecursionError:
            return False
        return bool(records)

    def _keep(self, item: Event | Info | Injected) -> None:
        for screened in self.screen.check(item):
            if isinstance(screened, Event):
                inline = screened.subagent and plain_id(label(screened.subagent) or "_")
                screened.subagent = inline or self.version.key.subagent
                self.events.append(screened)
            else:
                self.infos.append(screened)

    def _inherit(self, parser: Parser, inherited: Inherited) -> None:
        bases = self.archive.versions("agent = ? AND instr(name, ?)", self.version.key.agent, inherited.name_ending)
        if not bases or bases[-1].file in self.inherited_from or len(self.inherited_from) > DEEPEST_INHERITANCE:
            return
        self.inherited_from.append(bases[-1].file)
        rest = inherited.size
        for line, size in lines.read_lines(self._open(bases[-1], 0)):
            if (rest := rest - size) < 0:
                break
            self._feed(parser, decode_all(line or b""))

    def _piece(self, size: int, warnings: list[str]) -> tuple[Piece, list[Event]]:
        if self.bad:
            warnings.append(
                f"{len(self.bad)} unreadable line(s), the first at line {self.bad[0]}; archived, not indexed"
            )
        if self.unknown:
            warnings.append(f"records of unknown type {', '.join(map(ascii, self.unknown))}; archived, not indexed")
        end = Bookmark(size, self.position, self.line, self.start.bad_lines + len(self.bad))
        if self.parser:
            self.parser.cwd, self.parser.branch = label(self.parser.cwd), label(self.parser.branch)
        state = zstandard.compress(msgspec.msgpack.encode((self.parser, self.screen)), 1)
        piece, events = Piece(self.version, self.start, end, state, self.infos, warnings), self.events
        self.start, self.events, self.infos, self.bad, self.unknown = end, [], [], [], Counter()
        return piece, events
