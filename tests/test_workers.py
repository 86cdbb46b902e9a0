"""Large amounts are parsed by other processes, and nothing but the speed shows it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from stores import state
from workloads import busy_claude, busy_codex, padded, start

from sessionsearch import SessionSearch

pytestmark = pytest.mark.skipif(os.cpu_count() == 1, reason="one core starts no workers")


def outcome(home):
    with SessionSearch(home) as history:
        return history.ingest(), state(history, "fix the café")


@pytest.fixture
def alone(home):
    """What one process makes of 20 MB of transcripts."""
    for build in (busy_claude, busy_codex) * 2:
        path = padded(build(), 5 << 20).user("And loadHTTPConfig, 配置").run("make", "done").write()
    path.write_bytes(path.read_bytes() + b"not JSON\n")
    with mock.patch("os.cpu_count", return_value=1):
        return outcome("alone")


def test_workers_give_what_one_process_does(alone):
    with mock.patch("sessionsearch.ingest.reading.Reading.pieces", side_effect=AssertionError("read here")):
        assert outcome("shared") == alone


@pytest.mark.parametrize(
    "fault",
    ["os._exit(9)", "print('A banner', flush=True)", "sys.modules['re2'] = None"],
    ids=["dies", "prints", "cannot import"],
)
def test_the_work_of_a_failing_worker_is_done_all_the_same(alone, home, monkeypatch, fault):
    (home / "sitecustomize.py").write_text(f"import os, sys; open('started', 'w'); {fault}")
    monkeypatch.syspath_prepend(home)
    assert outcome("shared") == alone
    assert (home / "started").exists()


def test_ingests_at_the_same_time_index_everything_once(alone, home):
    runs = [start("ingest", "--json") for _ in range(3)]
    assert sum(json.loads(run.communicate()[0])["events"] for run in runs) == alone[0].events
    assert outcome(home / "store")[1] == alone[1]


def test_no_worker_can_be_started(alone, monkeypatch):
    monkeypatch.setattr(sys, "executable", "absent")
    assert outcome("shared") == alone


def test_a_script_without_a_main_guard_runs_once(alone):
    Path("script.py").write_text(
        "import sessionsearch\nprint(sessionsearch.SessionSearch().ingest().events, file=open('runs', 'a'))"
    )
    subprocess.run([sys.executable, "script.py"], check=True)
    assert Path("runs").read_text().split() == [str(alone[0].events)]
