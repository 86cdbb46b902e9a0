"""Join readers, archive and index: find transcripts, store their new bytes, and index those."""
