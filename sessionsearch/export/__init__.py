"""Write history out for other tools: as tables, as Markdown, or as the archive's own bytes."""

from typing import Literal

from msgspec import Struct

Format = Literal["parquet", "markdown", "jsonl"]


class ExportReport(Struct, kw_only=True):
    sessions: int = 0
    events: int = 0
    files: int = 0
    """The files that were written."""
    raw_files: int = 0
    """The original files in a raw export."""
    notes: int = 0
