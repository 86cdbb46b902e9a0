"""Whatever stops a run, the next one ends in the same state as a clean one."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from transcripts import Claude, Codex
from workloads import contents, padded, start

from sessionsearch import SessionSearch

KILLS = int(os.environ.get("TEST_KILLS", 3))
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits or special files")


def state(store):
    with SessionSearch(store) as history:
        history.ingest()
        checked = history.verify()
        assert (checked.damaged, checked.mended) == ([], [])
        return contents(history), history.query("step 7 of the build"), checked.raw_bytes


@pytest.fixture
def clean(home):
    """The state of a store that took in, undisturbed, enough to start workers."""
    noise = random.Random(1)
    for number in range(8):
        session = (Claude, Codex)[number % 2]()
        for step in range(120):
            session.user(f"Run step {step} of build {number}").run("make", noise.randbytes(1500).hex(" ", 4))
        padded(session, 2 << 20).compact().write()
    return state(home / "clean")


def interrupt(arguments, stop, times, home):
    """Stop the command at random moments of its work, and yield its errors after each."""
    moments, duration = random.Random(2), None
    for _ in range(times + 1):
        if "--rebuild" not in arguments:
            shutil.rmtree(home / "store", ignore_errors=True)
        process = start(*arguments)
        while process.poll() is None and not any(home.glob("store/archive.db-*")):
            time.sleep(0.001)
        started = time.monotonic()
        if duration:
            time.sleep(moments.uniform(0, duration))
            stop(process)
        errors = process.communicate()[1]
        duration = duration or time.monotonic() - started
        yield process.returncode, errors


@pytest.mark.parametrize("arguments", [["ingest"], ["ingest", "--rebuild"]])
def test_kill(clean, home, arguments):
    state(home / "store")
    for _ in interrupt(arguments, subprocess.Popen.kill, KILLS, home):
        assert state(home / "store") == clean


@posix
def test_ctrl_c(clean, home):
    for status, errors in interrupt(["ingest"], lambda process: process.send_signal(signal.SIGINT), KILLS, home):
        assert status in (0, 130, -signal.SIGINT), errors
        assert status != 130 or errors.strip() == "Stopped."
        assert state(home / "store") == clean


WORKER = """
import pathlib, sys
from sessionsearch import SessionSearch
while True:
    is_last = pathlib.Path("done").exists()
    with SessionSearch(warn=print) as history:
        if sys.argv[1] == "write":
            history.ingest()
        else:
            history.query("message")
            for session in history.sessions():
                numbers = [int(event.text.split()[1]) for event in history.events(session.session_id)]
                assert numbers == list(range(len(numbers))), numbers
    pathlib.Path(sys.argv[2]).touch()
    if is_last:
        break
"""


def test_eight_writers_and_eight_readers_on_growing_files(home):
    sessions = [kind() for kind in (Claude, Codex) * 2]
    for session in sessions:
        session.user("message 0").write()
    state(home / "first")  # so that the model is prepared only once
    commands = [[sys.executable, "-c", WORKER, role, f"ran{n}"] for n, role in enumerate(["write", "read"] * 8)]
    with ThreadPoolExecutor(16) as pool:
        runs = [pool.submit(subprocess.run, command, capture_output=True, text=True) for command in commands]
        count = 1
        while (count < 60 or len(list(home.glob("ran*"))) < 16) and not any(run.done() for run in runs):
            for session in sessions:
                added = session.user(f"message {count}").data()[session.path().stat().st_size :]
                with session.path().open("ab", buffering=0) as file:
                    file.write(added[:50])
                    time.sleep(0.01)
                    file.write(added[50:])
            count += 1
        (home / "done").touch()
    assert [run.result().stderr for run in runs] == [""] * 16
    with SessionSearch(catch_up=False) as history:
        assert [session.prompts for session in history.sessions()] == [count] * 4
        assert history.status().raw_bytes == sum(len(session.data()) for session in sessions)
    assert state(home / "store") == state(home / "clean")


def room(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@posix
@pytest.mark.parametrize("size", [0, 100_000, 2_500_000])
def test_a_full_disk(clean, cli, home, size):
    assert "check its disk" in cli("ingest", status=2, preexec_fn=room(size)).stderr
    assert state(home / "store") == clean


@posix
@pytest.mark.parametrize("size", [0, 40_000])
def test_a_query_answers_on_a_full_disk(cli, size):
    session = Claude().user("aardvark")
    cli("ingest", session.write())
    session.assistant(random.Random(1).randbytes(100_000).hex()).write()
    assert "aardvark" in cli("query", "aardvark", preexec_fn=room(size)).stdout


@pytest.fixture
def unprivileged():
    """Options for `cli` under which file modes hold, which for root they otherwise do not."""
    if os.geteuid():
        return {}
    if sys.platform != "linux":
        pytest.skip("root ignores file modes")
    import ctypes

    drop_capability, overrides_of_modes = 24, (1, 2)
    options = {"preexec_fn": lambda: [ctypes.CDLL(None).prctl(drop_capability, n) for n in overrides_of_modes]}
    if subprocess.run(["sh", "-c", "touch probe; chmod 0 probe; cat probe"], **options).returncode == 0:
        pytest.skip("root cannot give up its privileges here")
    return options


@posix
def test_a_read_only_store_can_be_read_and_restored(cli, home, unprivileged):
    session = Claude().user("aardvark")
    cli("ingest", session.write())
    archived = session.data()
    session.assistant("capybara").write()
    for path in (*(home / "store").iterdir(), home / "store"):
        path.chmod(0o500)
    assert "cannot be written" in cli("ingest", status=2, **unprivileged).stderr
    done = cli("query", "aardvark", **unprivileged)
    assert "aardvark" in done.stdout
    assert "not all indexed" in done.stderr
    cli("verify", **unprivileged)
    cli("restore", "--all", "--to", "out", **unprivileged)
    assert [path.read_bytes() for path in home.glob("out/**/*.jsonl")] == [archived]


@posix
def test_unreadable_files_are_named_and_read_once_they_can_be(cli, history, unprivileged):
    Claude().user("one").write()
    closed = [Claude().user("two").write(), Codex().user("three").write().parent]
    for path in closed:
        path.chmod(0)
    errors = cli("ingest", **unprivileged).stderr
    assert all(f"{path}: Permission denied" in errors for path in closed)
    for path in closed:
        path.chmod(0o700)
    assert history.ingest().events == 2


@posix
def test_loops_and_pipes_stop_nothing(history):
    folder = Claude().user("one").write().parent
    (folder / "up").symlink_to(folder.parent)
    (folder / "self.jsonl").symlink_to("self.jsonl")
    (folder / "dangling.jsonl").symlink_to("absent")
    os.mkfifo(folder / f"{Claude().id}.jsonl")
    report = history.ingest()
    assert (report.files, report.events) == (1, 1)
    assert sorted(reason.rpartition(": ")[2][:8] for reason in report.unreadable) == ["Too many", "not a re"]


@posix
def test_an_agent_folder_that_is_a_loop_stops_nothing(history, home):
    Claude().user("one").write()
    (home / ".codex").mkdir()
    (home / ".codex/sessions").symlink_to("sessions")
    assert history.ingest().events == 1
