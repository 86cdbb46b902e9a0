"""A Parquet dataset in Hive's layout. Files are named after their store, so many machines can share one dataset."""

from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sessionsearch.export import tables
from sessionsearch.export.destination import Destination
from sessionsearch.export.selection import Selection
from sessionsearch.index import Thread

ROW_GROUP_CHARACTERS = 16 << 20
ROW_OVERHEAD = 500
TYPES = {
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
    "time": pa.timestamp("ms", "UTC"),
}


class TableFile:
    def __init__(self, path: Path, columns: dict[str, str]) -> None:
        self.schema = pa.schema({name: TYPES[kind] for name, kind in columns.items()})
        self.given = pa.schema({name: TYPES["text" if kind == "time" else kind] for name, kind in columns.items()})
        self.writer = pq.ParquetWriter(path, self.schema, compression="zstd")
        self.rows: list[tables.Row] = []
        self.size = 0

    def add(self, row: tables.Row) -> None:
        self.rows.append(row)
        self.size += ROW_OVERHEAD + len(row.get("text") or row.get("summary") or "")
        if self.size >= ROW_GROUP_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        if self.rows:
            self.writer.write_table(pa.Table.from_pylist(self.rows, self.given).cast(self.schema))
        self.rows, self.size = [], 0

    def close(self) -> None:
        with self.writer:
            self._flush()


def write_parquet(selection: Selection, destination: Destination, store_name: str) -> None:
    file_name = f"{store_name}.parquet"
    for partition, threads in groupby(sorted(selection.threads, key=_partition), _partition):
        with ExitStack() as stack:
            files = {}
            for table, columns in tables.COLUMNS.items():
                path = stack.enter_context(destination.file(f"{table}/{partition}/{file_name}"))
                files[table] = TableFile(path, columns)
                stack.callback(files[table].close)
            for thread in threads:
                for table, row in tables.rows(selection, thread):
                    files[table].add(row)
    for table in tables.COLUMNS:  # what this store wrote before, for partitions that are now empty
        for name in destination.place.names(table):
            if name.endswith(f"/{file_name}") and name not in destination.written:
                destination.place.remove(name)


def _partition(thread: Thread) -> str:
    return f"agent={thread.agent}/month={(thread.started or 'undated')[:7]}"
