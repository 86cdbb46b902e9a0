"""Open a new session of an agent with a resume prompt, its fixed tier placed where that client can cache it."""

import json
import shutil
import subprocess
from pathlib import Path

from sessionsearch.api import SessionSearch
from sessionsearch.errors import SessionSearchError
from sessionsearch.recovery.resume import ResumePrompt
from sessionsearch.writing import write_atomically


def launch_agent(history: SessionSearch, agent: str, prompt: ResumePrompt) -> int:
    """Run `claude` or `codex` in the old session's folder if that still exists, and return its exit status."""
    if not (program := shutil.which(agent)):
        raise SessionSearchError(f"`{agent}` is not on the PATH")
    fixed, *rest = (tier.text for tier in prompt.tiers)
    if agent == "claude":
        write_atomically(path := history.home / "resume-prefix.md", [fixed.encode()])
        options = ["--append-system-prompt-file", str(path)]
    else:
        options = ["-c", f"developer_instructions={json.dumps(fixed, ensure_ascii=False)}"]
    folder = Path(history.session(prompt.session_id).cwd)
    return subprocess.run([program, *options, "".join(rest)], cwd=folder if folder.is_dir() else None).returncode
