"""The steps of an export."""

from collections.abc import Callable

from sessionsearch.export import ExportReport, Format, text
from sessionsearch.export.destination import Destination
from sessionsearch.export.raw import write_backup, write_part
from sessionsearch.export.selection import Selection
from sessionsearch.ingest.arrivals import RAW_FOLDER
from sessionsearch.search.scope import Filters
from sessionsearch.search.sessions import projects_named
from sessionsearch.store import Store


def export(
    store: Store,
    selection: Selection,
    filters: Filters,
    destination: Destination,
    format: Format,
    raw: bool,
    warn: Callable[[str], None],
) -> ExportReport:
    store_name = text.file_name(f"{store.machine[:40]}-{store.archive.remembered('id')[:8]}")
    if selection.threads and format == "parquet":
        from sessionsearch.export.parquet import write_parquet

        write_parquet(selection, destination, store_name)
    elif selection.threads:
        (text.write_jsonl if format == "jsonl" else text.write_markdown)(selection, destination)
    if raw:
        for fault in _export_raw(store, selection, filters, destination, store_name):
            warn(f"{fault}; `sessionsearch verify` may mend it")
    elif any(name.endswith(".db") for name in destination.place.names(RAW_FOLDER)):
        warn(f"{RAW_FOLDER}/ there holds an earlier raw export, which is not masked")
    selection.report.files = len(destination.written)
    return selection.report


def _export_raw(store: Store, selection: Selection, filters: Filters, to: Destination, store_name: str) -> list[str]:
    archive, report = store.archive, selection.report
    if not any(filters.values()) and archive.value("SELECT 1 FROM files UNION ALL SELECT 1 FROM notes"):
        with to.file(f"{RAW_FOLDER}/{store_name}.db") as path:
            return write_backup(archive, path, report)
    if not selection.threads:
        return []
    projects = projects_named(store.index, project) if (project := filters.get("project")) else []
    with to.file(f"{RAW_FOLDER}/{store_name}.part.db") as path:  # a part never takes the place of a backup
        return write_part(archive, path, report, selection.session_ids, projects)
