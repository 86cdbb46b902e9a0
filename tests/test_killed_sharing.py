"""A merge or `forget` that is killed ends, after the next run, as a clean one does. TEST_KILLS sets how many times."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from stores import machine, places_holding, state, titles_file, written_at
from transcripts import Claude, Codex

from sessionsearch import SessionSearch

KILLS = int(os.environ.get("TEST_KILLS", "4"))
WORDS = "cache queue index deploy retry socket parser branch token schema".split()
MARK = "zqxjkvbnmw"
OPERATIONS = {
    "merge": "history.ingest('other')",
    "forget": "history.forget(history.plan_forget(project='acme'))",
}
# Imports come first and transactions are small, so that the moments fall in the work, and in every part of it.
SCRIPT = """
import sessionsearch.forgetting.erasing, sessionsearch.index.vectors, sessionsearch.ingest.indexing
import sessionsearch.ingest.merging, sessionsearch.ingest.embedding
sessionsearch.ingest.merging.TRANSACTION_BYTES = sessionsearch.ingest.indexing.LARGEST_BATCH = 50_000
history = sessionsearch.SessionSearch({home!r})
print(flush=True)
{operation}
print(flush=True)
"""


def talk(session, chance, count):
    for _ in range(count):
        text = " ".join([*chance.choices(WORDS, k=30), MARK if "acme" in session.cwd else ""])
        session.user(text[:60]).assistant(text).run("make", text * 5)
    return session


def prepare():
    chance = random.Random(1)
    sessions = [
        talk(agent(cwd=cwd), chance, 10) for agent in (Claude, Codex) for cwd in ("/work/acme", "/work/shop") * 3
    ]
    with machine("start") as start:
        start.ingest(*(written_at(s.write(f"ours/{s.id}.jsonl"), 50) for s in sessions[::3]))
        start.ingest(titles_file({s.id: MARK if "acme" in s.cwd else "Shop" for s in sessions[6:]}))
    sessions[0].records.pop()  # it diverges, and the others grow or are new
    with machine("other") as other:
        other.ingest(*(written_at(talk(s, chance, 3).write(f"theirs/{s.id}.jsonl"), 10) for s in sessions))
        other.add_note(f"Mind the {MARK}", project="acme")


def run(operation, home, seconds=None):
    """Returns how long the work took, or None if it was killed first."""
    script = SCRIPT.format(home=home, operation=OPERATIONS[operation])
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        started = time.monotonic()
        if seconds is not None:
            time.sleep(seconds)
            process.kill()
        return time.monotonic() - started if process.stdout.readline() else None


def outcome(home):
    with SessionSearch(home, catch_up=False) as store:
        assert not store.verify().damaged
        return state(store, "retry the deploy", MARK)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_killed_at_any_moment(operation):
    prepare()
    if operation == "forget":
        assert run("merge", "start")
    shutil.copytree("start", "clean")
    duration = run(operation, "clean")
    expected = outcome("clean")
    assert expected != outcome(shutil.copytree("start", "untouched"))
    chance, kills = random.Random(2), 0
    while kills < KILLS:
        shutil.copytree("start", "killed")
        if run(operation, "killed", chance.uniform(0, duration)) is None:
            kills += 1
            assert run(operation, "killed")
            assert outcome("killed") == expected
            if operation == "forget":
                assert places_holding(Path("killed").resolve(), MARK[2:].encode()) == set()
        shutil.rmtree("killed")
