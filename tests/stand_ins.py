"""Programs named like the agents, which write down how they were started."""

import json
import sys

import pytest

needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in agents are scripts")
SCRIPT = """#!{python}
import json, os, signal, sys, time
json.dump([os.getcwd(), os.path.basename(sys.argv[0]), *sys.argv[1:]], open({log!r}, "w"))
{then}
sys.exit(7)
"""


def stand_ins(home, monkeypatch, then=""):
    """Make them the only programs on the PATH. The result gives the folder, name and arguments of the last run."""
    (folder := home / "bin").mkdir()
    log = home / "started.json"
    for name in ("claude", "codex"):
        (folder / name).write_text(SCRIPT.format(python=sys.executable, log=str(log), then=then))
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return lambda: json.loads(log.read_text())
