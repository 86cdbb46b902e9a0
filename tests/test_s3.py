"""Against a real SeaweedFS, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from stores import machine, restored
from transcripts import Claude, Codex

from sessionsearch import SessionSearchError

PORTS = [f"{server}.port{kind}" for server in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
KEY, SECRET = "test-key", "test-secret"


def free_ports():
    with ExitStack() as stack:
        return {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in PORTS}


@pytest.fixture(scope="module")
def s3():
    if not (weed := shutil.which("weed")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("SeaweedFS's `weed` is not on PATH")
    ports = free_ports()
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        # Before the AWS SDK starts, or it would ask the cloud's metadata service, and the internet for a region.
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        settings = {"EC2_METADATA_DISABLED": "true", "REGION": "us-east-1", "ENDPOINT_URL": endpoint}
        for name, value in (settings | {"ACCESS_KEY_ID": KEY, "SECRET_ACCESS_KEY": SECRET}).items():
            patch.setenv(f"AWS_{name}", value)
        user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [user]}))
        options = ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "0",
            "dir": folder,
            "s3.config": f"{folder}/s3.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": f"{folder}/s3.sock",
            "filer.localSocket": f"{folder}/filer.sock",
        }
        command = [weed, f"-logdir={folder}", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                yield bucket_made(server, endpoint)
            finally:
                server.kill()


def bucket_made(server, endpoint):
    from pyarrow import fs

    files = fs.S3FileSystem(region="us-east-1", endpoint_override=endpoint, allow_bucket_creation=True)
    deadline = time.monotonic() + 90
    while True:
        try:
            files.create_dir("team")
            return files
        except OSError:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def test_a_team_shares_one_address(s3, cli, history):
    import pyarrow.dataset as ds

    Claude().user("Work on the desktop").write()
    Codex().user("Work that is filtered out later").write()
    history.ingest()
    cli("export", "--raw", "--to", "s3://team/agents/")
    history.export("s3://team/agents", agent="claude")
    with machine("laptop") as laptop:
        laptop.ingest(Codex(start="2026-09-01T10:00").user("Work on the laptop").write("loose.jsonl"))
        laptop.export("s3://team/agents", raw=True)
        expected = restored(history) | restored(laptop)
    events = ds.dataset("team/agents/events", filesystem=s3, partitioning="hive").to_table()
    assert sorted(events["text"].to_pylist()) == ["Work on the desktop", "Work on the laptop"]
    cli("ingest", "s3://team/agents", env=os.environ | {"SESSIONSEARCH_HOME": "new"})
    with machine("new") as new:
        assert restored(new) == expected


def test_one_archive_can_be_named(s3, history):
    with machine("laptop") as laptop:
        laptop.ingest(Claude().user("Work on the laptop").write())
    with s3.open_output_stream("team/copies/archive.db") as stream:
        stream.write(Path("laptop/archive.db").read_bytes())
    history.ingest("s3://team/copies/archive.db")
    assert [session.machine for session in history.sessions()] == ["laptop"]


def test_failures_name_the_address(s3, cli, history):
    history.ingest(Claude().user("Some work").write())
    history.export("s3://team/masked", format="markdown")
    with pytest.raises(SessionSearchError, match=r"s3://team/masked holds no archive.*--raw"):
        history.ingest("s3://team/masked")
    refused = cli("export", "--to", "s3://team/x", status=2, env=os.environ | {"AWS_SECRET_ACCESS_KEY": "wrong"})
    assert "s3://team/x: " in refused.stderr
