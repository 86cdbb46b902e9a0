import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from other_agents import OpenCode
from transcripts import Claude

from sessionsearch import SessionSearch
from sessionsearch.watching import Recaps

NEVER_POLLING = "from sessionsearch import cli, watching; watching.LONGEST_SLEEP_SECONDS = 3600; cli.run()"


def talk(session, turns, minutes_ago=0.0):
    session.time = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=minutes_ago, seconds=2 * turns)
    for _ in range(turns):
        session.user("Make the checkout faster.").assistant("The checkout now takes 80 ms.")
    session.write()
    return session


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def watching(home, *options):
    log = home / "watch.log"
    command = [sys.executable, "-c", NEVER_POLLING, "watch", *options]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            eventually(lambda: b"Watching" in log.read_bytes())
            yield lambda: log.read_text(encoding="utf-8")
            assert process.poll() is None, log.read_text()
        finally:
            process.terminate()


def test_recaps_follow_codexs_rules(history):
    session = talk(Claude(), 2, minutes_ago=100)
    talk(Claude(), 5, minutes_ago=200)
    recaps = Recaps(history, 30, started=datetime.now(UTC) - timedelta(minutes=120))

    def is_due_after(turns, minutes_ago):
        talk(session, turns, minutes_ago)
        history.ingest()
        return [due.session_id for due in recaps.due()] == [session.id]

    assert not is_due_after(0, 100)
    assert is_due_after(1, 90)
    assert not is_due_after(0, 90)
    assert not is_due_after(1, 80)
    assert is_due_after(1, 31)
    assert not is_due_after(2, 29)


@pytest.mark.parametrize("auto_recap", [True, False])
def test_watch_archives_recaps_and_opens_hand_overs(cli, home, auto_recap):
    (shop := home.resolve() / "it's $(my) shop").mkdir()
    (home / "store").mkdir()
    (home / "store" / "config.toml").write_text(f"auto_recap = {json.dumps(auto_recap)}")
    opener = home / "opener.py"
    opener.write_text("import os; print('Opened', os.environ['SESSIONSEARCH_SESSION'], 'in', os.getcwd())")
    session = talk(Claude(cwd=shop), 1)
    with watching(home, "--idle-minutes", "0.02", "--on-handover", f'"{sys.executable}" "{opener}"') as shown:
        talk(session, 2)
        with SessionSearch(catch_up=False) as archived:
            eventually(lambda: archived.session(session.id).prompts == 3)
        eventually(lambda: "80 ms" in shown()) if auto_recap else time.sleep(2)
        cli("handover", session.id)
        eventually(lambda: f"Opened {session.id} in {shop}" in shown())

    assert (shown().count(" · claude · "), shown().count("Opened")) == (auto_recap, 1)
    assert "80 ms" in cli("recap", session.id).stdout


def test_watch_sees_rows_that_are_only_in_a_write_ahead_log(home):
    session = OpenCode().user("One")
    path = session.write()
    with watching(home), SessionSearch(catch_up=False) as archived, closing(sqlite3.connect(path)) as client:
        client.execute("SELECT * FROM session").fetchall()  # while it is open, nothing moves into the main file
        before = path.read_bytes()
        for prompt in ("Two", "Three", "Four"):
            session.user(prompt).write()
            eventually(lambda prompt=prompt: archived.events(session.id)[-1].text == prompt)
        assert path.read_bytes() == before
