"""Other processes that parse, mask and cut large amounts of text while this one writes.

They are not made by `multiprocessing`, which would run the caller's own script again in each of them. They only read,
and end when their pipe closes, so killing either side leaves nothing behind.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from subprocess import Popen

    from sessionsearch.ingest.preparing import Job, Prepared

WORTHWHILE_BYTES = 16 << 20
MOST_WORKERS = 3
"""The one writer cannot keep up with more."""
LENGTH_BYTES = 4
CHUNK_BYTES = 512 << 10
CHUNKS_AHEAD = 64


class Workers(ExitStack):
    """They serve one call of `prepare`."""

    def __init__(self) -> None:
        super().__init__()
        self.processes: list[Popen[bytes]] = []
        self.may_start = not hasattr(sys, "frozen")  # a frozen program's executable is not Python

    def start(self, size: int) -> None:
        """Start them if so many bytes repay it. Called early, they are ready by the time that they are needed."""
        if size < WORTHWHILE_BYTES or not self.may_start or (cores := os.cpu_count() or 1) < 2:
            return
        from subprocess import DEVNULL, PIPE, Popen

        self.may_start = False
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with suppress(OSError):
            for _ in range(min(cores, MOST_WORKERS)):
                process = self.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment))
                self.callback(process.kill)
                self.processes.append(process)

    def prepare(self, archive: Path, jobs: Sequence["Job"]) -> Iterator["Prepared"]:
        """The pieces of all jobs, in order. They end early if a worker fails, and the caller does the rest itself."""
        from sessionsearch.ingest.preparing import Prepared

        processes, self.processes = self.processes, []
        loads = dict.fromkeys(processes, 0)
        owners = []
        for job in jobs:
            owners.append(owner := min(loads, key=loads.__getitem__))
            loads[owner] += job.size
        decode = msgspec.msgpack.Decoder(Prepared).decode
        with suppress(OSError, EOFError, msgspec.DecodeError):
            for process in processes:
                assert process.stdin
                with process.stdin as orders:
                    share = [job for job, owner in zip(jobs, owners, strict=True) if owner is process]
                    orders.write(msgspec.msgpack.encode((os.fsencode(archive), share)))
            for owner in owners:
                assert owner.stdout
                while message := _receive(owner.stdout):
                    yield decode(message)


def _receive(pipe: IO[bytes]) -> bytes:
    if len(length := pipe.read(LENGTH_BYTES)) < LENGTH_BYTES:
        raise EOFError
    return pipe.read(int.from_bytes(length))


def _work() -> None:
    """Send each job's pieces and then an empty message, from a thread, so that a full pipe does not stop the work."""
    import gc
    from queue import Queue
    from threading import Thread

    from sessionsearch.archive import Archive
    from sessionsearch.ingest.preparing import Job, prepare_pieces

    chunks: Queue[bytes] = Queue(CHUNKS_AHEAD)

    def deliver() -> None:
        try:
            pipe = os.fdopen(sys.stdout.fileno(), "wb")  # `sys.stdout` may be unbuffered, and then writes in part
            while chunk := chunks.get():
                pipe.write(chunk)
                pipe.flush()
        finally:
            os._exit(0)

    def send(message: bytes) -> None:
        framed = len(message).to_bytes(LENGTH_BYTES) + message
        for start in range(0, len(framed), CHUNK_BYTES):
            chunks.put(framed[start : start + CHUNK_BYTES])

    gc.set_threshold(200_000)
    if sys.platform != "win32":
        os.nice(3)  # so that the writer, which all wait for, has a core to itself
    path, jobs = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[bytes, list[Job]])
    archive = Archive(Path(os.fsdecode(path)))
    (sender := Thread(target=deliver, daemon=True)).start()
    for job in jobs:
        for prepared in prepare_pieces(archive, job):
            send(msgspec.msgpack.encode(prepared))
        send(b"")
    archive.close()
    chunks.put(b"")
    sender.join()


if __name__ == "__main__":
    _work()
