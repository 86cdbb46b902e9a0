"""Folders in S3, or in any object store that speaks its protocol."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sessionsearch.errors import SessionSearchError

SCHEME = "s3://"


def is_bucket(address: object) -> bool:
    return isinstance(address, str) and address.lower().startswith(SCHEME)


class Bucket:
    """`s3://BUCKET/PREFIX`, with the credentials, region and endpoint that AWS's own tools would use."""

    def __init__(self, address: str) -> None:
        from pyarrow import fs

        self.address, self.root = address, address[len(SCHEME) :].strip("/")
        if not self.root or "@" in self.root.partition("/")[0]:
            raise SessionSearchError("write an S3 address as s3://BUCKET/FOLDER, without credentials")
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        with self._explained():
            if not (region or endpoint):
                region = fs.resolve_s3_region(self.root.partition("/")[0])
            self.files = fs.S3FileSystem(region=region, endpoint_override=endpoint)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise SessionSearchError(f"{self.address}: {error}") from error

    def names(self, folder: str) -> list[str]:
        """Every file under one of its folders."""
        from pyarrow import fs

        with self._explained():
            selector = fs.FileSelector(f"{self.root}/{folder}", recursive=True, allow_not_found=True)
            found = self.files.get_file_info(selector)
        return sorted(info.path.removeprefix(f"{self.root}/") for info in found if info.is_file)

    def is_file(self) -> bool:
        with self._explained():
            return bool(self.files.get_file_info(self.root).is_file)

    def get(self, name: str, path: Path) -> None:
        from pyarrow import fs

        with self._explained():
            source = f"{self.root}/{name}".rstrip("/")
            fs.copy_files(source, str(path), source_filesystem=self.files, chunk_size=16 << 20)

    def put(self, name: str, path: Path) -> None:
        from pyarrow import fs

        with self._explained():
            fs.copy_files(str(path), f"{self.root}/{name}", destination_filesystem=self.files)

    def remove(self, name: str) -> None:
        with self._explained():
            self.files.delete_file(f"{self.root}/{name}")
