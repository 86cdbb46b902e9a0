"""Install the package into `.venv`, then run the linters and the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
STEPS = (
    ["python", "-m", "pip", "install", "--quiet", "--editable", ".[test]"],
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports", "--no-cache"],
    ["pytest", *sys.argv[1:]],
)

if not PROGRAMS.exists():
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
for program, *arguments in STEPS:
    print("$", program, *arguments, flush=True)
    if status := subprocess.run([PROGRAMS / program, *arguments], cwd=ROOT).returncode:
        sys.exit(status)
