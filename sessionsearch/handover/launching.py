"""Open a new session of an agent with a resume prompt, its fixed tier placed where that client can cache it."""

import errno
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from sessionsearch.api import SessionSearch
from sessionsearch.errors import SessionSearchError
from sessionsearch.handover import pending
from sessionsearch.recovery.resume import ResumePrompt
from sessionsearch.writing import write_atomically

OTHER_WAY = "run `sessionsearch handover`, and then start it yourself"


def launch_agent(history: SessionSearch, agent: str, prompt: ResumePrompt) -> int:
    """Run `claude` or `codex` in the old session's folder if that still exists, and return its exit status."""
    if not (program := shutil.which(agent)):
        raise SessionSearchError(f"`{agent}` is not on the PATH")
    if Path(program).suffix.lower() in (".bat", ".cmd"):  # cmd.exe would read the prompt as commands
        raise SessionSearchError(f"{program} is a batch file, which cannot be given a prompt safely: {OTHER_WAY}")
    fixed, *rest = (tier.text for tier in prompt.tiers)
    command = [str(Path(program).absolute()), *_fixed_tier_options(history, agent, fixed), "".join(rest)]
    folder = Path(history.session(prompt.session_id).cwd)
    folder = folder if folder.is_dir() else Path.cwd()
    pending.take(history.home, folder)  # this is the next session, and it must not inherit twice
    try:
        return run_in_foreground(command, folder)
    except OSError as error:
        if error.errno != errno.E2BIG:
            raise
        raise SessionSearchError(
            f"the prompt is too long for a command line: lower --budget, or {OTHER_WAY}"
        ) from error


def run_in_foreground(command: Sequence[str], folder: Path) -> int:
    """Return its exit status as a shell would. Ctrl-C is for the agent: here it would have the agent killed."""
    previous = signal.signal(signal.SIGINT, lambda *_: None)  # SIG_IGN would be inherited
    try:
        status = subprocess.run(command, cwd=folder).returncode
    finally:
        signal.signal(signal.SIGINT, previous)
    return status if status >= 0 else 128 - status


def _fixed_tier_options(history: SessionSearch, agent: str, fixed: str) -> list[str]:
    if agent == "codex":
        import tomlkit

        return ["-c", f"developer_instructions={tomlkit.string(fixed).as_string()}"]
    write_atomically(path := history.home / "resume-prefix.md", [fixed.encode()])
    return ["--append-system-prompt-file", str(path)]
