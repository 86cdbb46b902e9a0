"""What one ingest did."""

from msgspec import Struct, field


class IngestReport(Struct, kw_only=True):
    files: int = 0
    """Transcripts and their companion files that were found."""
    changed: int = 0
    rewritten: int = 0
    """Files that changed other than by growing. Their earlier versions are kept."""
    new_bytes: int = 0
    events: int = 0
    vectors: int = 0
    bad_lines: int = 0
    unreadable: list[str] = field(default_factory=list)
    """Each file that was not archived, with the reason."""
    warnings: list[str] = field(default_factory=list)
    complete: bool = True
    """False if a time budget ran out, or another process was writing."""

    def mask(self) -> None:
        """Its messages quote the names of files."""
        if self.unreadable or self.warnings:
            from sessionsearch.masking import clean

            self.unreadable, self.warnings = list(map(clean, self.unreadable)), list(map(clean, self.warnings))
