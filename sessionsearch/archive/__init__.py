"""`archive.db`: raw bytes by session id. The only data that cannot be rebuilt."""

from sessionsearch.archive.files import Archive, FileKey, Version

__all__ = ["Archive", "FileKey", "Version"]
