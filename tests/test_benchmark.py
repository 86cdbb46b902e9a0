"""The benchmark runs, and its larger corpus is as new to the index as it claims."""

import subprocess
import sys
from pathlib import Path

import pytest
from workloads import busy_claude, busy_codex

from sessionsearch import SessionSearch


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")
def test_the_tenfold_corpus_has_ten_times_the_sessions_and_other_words(home):
    said = "Please keep every retry below three seconds, because longer waits would annoy people who watch closely"
    busy_claude().user(said).write()
    busy_codex().write()
    Path("queries").write_text("fix the café\n", "utf-8")
    script = Path(__file__).parent.parent / "scripts" / "benchmark.py"
    options = "--queries queries --work work --runs 1 --corpus tenfold --tools sessionsearch --only recap hybrid"
    table = subprocess.check_output([sys.executable, script, ".claude", ".codex", *options.split()], text=True)
    assert "| sessionsearch recap" in table
    with SessionSearch("work/tenfold-store") as history:
        assert len(history.sessions()) == 20
        copies = [history.events(session.session_id)[-1].text for session in history.sessions(agent="claude")]
    assert said in copies
    assert len(set(copies)) == 10
