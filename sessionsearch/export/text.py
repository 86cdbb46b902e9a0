"""The formats that need no library to read: JSON Lines and Markdown."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from typing import BinaryIO

import msgspec

from sessionsearch import markdown
from sessionsearch.export import tables
from sessionsearch.export.destination import Destination
from sessionsearch.export.selection import Selection
from sessionsearch.wording import project_name


def write_jsonl(selection: Selection, destination: Destination) -> None:
    with ExitStack() as stack:
        paths = {table: stack.enter_context(destination.file(f"{table}.jsonl")) for table in tables.COLUMNS}
        stream_jsonl(selection, {table: stack.enter_context(path.open("wb")) for table, path in paths.items()})


def stream_jsonl(selection: Selection, streams: Mapping[str, BinaryIO]) -> None:
    """Write the rows of each table that has a stream."""
    for thread in selection.threads:
        for table, row in tables.rows(selection, thread):
            if table in streams:
                streams[table].write(msgspec.json.encode(row) + b"\n")


def write_markdown(selection: Selection, destination: Destination) -> None:
    """PROJECT/SESSION.md, with subagents beside it as SESSION.SUBAGENT.md."""
    for thread in selection.threads:
        stem = ".".join(file_name(id) for id in (thread.session_id, thread.subagent) if id)
        with (
            destination.file(f"{file_name(project_name(thread.project) or 'no-project')}/{stem}.md") as path,
            path.open("w", encoding="utf-8", newline="\n") as file,
        ):
            events = (event for _, event in selection.events(thread))
            file.writelines(f"{piece}\n" for piece in markdown.render_session(thread.session(), events))


def file_name(text: str) -> str:
    """A name that is legal, and not hidden, on every system."""
    return re.sub(r"[^\w-]", "_", text.encode()[:120].decode(errors="ignore"))
