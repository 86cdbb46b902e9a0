"""The original bytes and the notes, as an archive of their own that `ingest` can merge."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from sessionsearch.archive import Archive, shared
from sessionsearch.database import json_list
from sessionsearch.export import ExportReport

CHOSEN_FILES = "SELECT id FROM files WHERE session_id IN (SELECT value FROM json_each(?))"


def write_backup(archive: Archive, path: Path, report: ExportReport) -> list[str]:
    """Everything but what only this machine can use: the paths that it reads. Returns the damaged files."""
    tables = dict.fromkeys(("files", "blocks", "versions", "notes", "forgotten"), "1")
    tables |= {"places": "cwd IN (SELECT cwd FROM files)", "meta": "key = 'model'"}
    with closing(Archive(path)) as copy:
        with archive.reading(), copy.writing():
            for table, where in tables.items():
                _copy_rows(archive, copy, table, where)
        return _finish(copy, report)


def write_part(
    archive: Archive, path: Path, report: ExportReport, session_ids: Collection[str], projects: Collection[str]
) -> list[str]:
    """These sessions, and the notes of these projects. Returns the damaged files."""
    chosen = json_list(session_ids)
    with closing(Archive(path)) as copy:
        with archive.reading(), copy.writing():
            for table, column in (("files", "id"), ("blocks", "file"), ("versions", "file")):
                _copy_rows(archive, copy, table, f"{column} IN ({CHOSEN_FILES})", chosen)
            _copy_rows(archive, copy, "places", f"cwd IN (SELECT cwd FROM files WHERE id IN ({CHOSEN_FILES}))", chosen)
            _copy_rows(archive, copy, "notes", "project IN (SELECT value FROM json_each(?))", json_list(projects))
            titles = shared.filtered_versions(archive, lambda named: any(id in session_ids for id in named))
            shared.add_versions(copy, titles)
        return _finish(copy, report)


def _copy_rows(archive: Archive, copy: Archive, table: str, where: str, *arguments: object) -> None:
    rows = archive.db.execute(f"SELECT * FROM {table} WHERE {where}", arguments)
    copy.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)


def _finish(copy: Archive, report: ExportReport) -> list[str]:
    with copy.explained():
        copy.db.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media
    report.raw_files, report.notes = (copy.value(f"SELECT count(*) FROM {table}") for table in ("files", "notes"))
    return [f"{version.key.location}: {fault}" for version in copy.versions() if (fault := copy.fault(version))]
