"""Ask any program that reads a prompt on stdin and prints a reply."""

import os
import shlex
import subprocess
import tempfile

from sessionsearch import marker
from sessionsearch.errors import SessionSearchError

LONGEST_REPLY = 1 << 20


class LlmError(SessionSearchError):
    """The program gave no usable reply."""


def ask(command: str, prompt: str, seconds: float) -> str:
    # Files rather than pipes: a child that the program leaves behind would hold a pipe open past the time-out.
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as reply, tempfile.TemporaryFile() as errors:
        question.write(marker.wrap("task", marker.defused(prompt)).encode())
        question.seek(0)
        try:
            status = subprocess.run(
                command if os.name == "nt" else shlex.split(command) or [""],
                stdin=question,
                stdout=reply,
                stderr=errors,
                env=os.environ | {marker.INTERNAL_VARIABLE: "1"},
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired as error:
            raise LlmError(f"`{command}` gave no reply in {seconds:g} s") from error
        except (OSError, ValueError) as error:
            raise LlmError(f"`{command}` could not be run: {error}") from error
        (output := errors if status else reply).seek(0)
        text = output.read(LONGEST_REPLY).decode(errors="replace").strip()
    if status:
        raise LlmError(f"`{command}` ended with status {status}: {text[-200:]}".removesuffix(": "))
    return text
