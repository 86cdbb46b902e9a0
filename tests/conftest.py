"""Every test runs with a scratch home folder and none of the agents' variables."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

AGENT_VARIABLES = ("CLAUDE", "ANTHROPIC", "CODEX_", "OPENAI", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCODE_", "PI_")
OTHER_VARIABLES = ("QWEN_", "XDG_", "SESSIONSEARCH_", "HF_HOME", "NO_COLOR")
# Models are fetched once, into the checkout's ignored scratch space.
CACHE = Path(os.environ.get("TEST_CACHE") or Path(__file__).parent.parent / "data" / "cache")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def isolated(home):
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "SESSIONSEARCH_HOME": str(home / "store"),
        "XDG_CACHE_HOME": str(CACHE),
    }


def pytest_configure(config):
    """Before anything is imported, so that not even a wider fixture can see the real home folder."""
    for name in [name for name in os.environ if name.startswith(AGENT_VARIABLES + OTHER_VARIABLES)]:
        del os.environ[name]
    scratch = tempfile.TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    os.environ.update(isolated(Path(scratch.name)))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The test's home folder, which is also its working directory."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name, value in isolated(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    assert Path.home() == folder
    return folder


@pytest.fixture
def warnings():
    """What `history` has warned of."""
    return []


@pytest.fixture
def history(home, warnings):
    from sessionsearch import SessionSearch

    with SessionSearch(warn=warnings.append) as opened:
        yield opened


@pytest.fixture
def cli(home):
    """Run the command as a user would, and check its exit status."""

    def run(*arguments, status=0, stdin="", **options):
        command = [sys.executable, "-m", "sessionsearch", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
