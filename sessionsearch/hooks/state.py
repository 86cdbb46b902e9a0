"""What hooks remember between calls: small files in the store's `hooks` folder, which work when SQLite does not."""

# Importing pathlib would slow every idle hook.
# ruff: noqa: PTH103, PTH108, PTH110, PTH112, PTH118, PTH120, PTH123, PTH204

import os
import time
from contextlib import suppress

FOLDER = "hooks"
RAN, FAULT = ".ran", ".fault"
TRYING_SECONDS, RESTING_SECONDS = 10, 120
GUARD_SECONDS = 600
"""The end of the step lifts the guard. This is for a client that never reports one."""
KEPT_SECONDS = 30 * 86400


def _write(path: str, text: str = "", flags: int = os.O_TRUNC) -> None:
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        for level in (os.path.dirname(folder), folder):
            os.makedirs(level, mode=0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600), "wb") as file:
        file.write(text.encode(errors="replace"))


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _age(path: str) -> float:
    """In seconds; infinite for a file that is not there."""
    with suppress(OSError):
        return abs(time.time() - os.path.getmtime(path))
    return float("inf")


class SessionState:
    """A session's way from a compaction to the delivery of what it lost. Each change is atomic."""

    def __init__(self, home: str, session_id: str) -> None:
        self._stem = os.path.join(home, FOLDER, session_id)
        self._owed, self._tried, self._guard = (f"{self._stem}.{flag}" for flag in ("owed", "tried", "guard"))

    def owe(self) -> None:
        _remove(self._tried)
        _write(self._owed)

    def is_owed(self) -> bool:
        return os.path.exists(self._owed)

    def stop_owing(self) -> None:
        _remove(self._owed)
        _remove(self._tried)

    def is_time_to_try(self) -> bool:
        """Tool calls try to deliver for a while and then rest, so that a lasting fault does not slow them all."""
        return self.is_owed() and not TRYING_SECONDS < _age(self._tried) < RESTING_SECONDS

    def start_trying(self) -> None:
        if _age(self._tried) > TRYING_SECONDS:
            _write(self._tried)

    def is_settled(self, compaction: int) -> bool:
        return not compaction or os.path.exists(f"{self._stem}.settled-{compaction}")

    def settle(self, compaction: int) -> bool:
        """Mark a compaction as dealt with. Of all the hooks that try, one is told True."""
        try:
            _write(f"{self._stem}.settled-{compaction}", flags=os.O_EXCL)
        except FileExistsError:
            return False
        return True

    def guard(self) -> None:
        _write(self._guard)

    def is_guarded(self) -> bool:
        return _age(self._guard) < GUARD_SECONDS

    def lift_guard(self) -> None:
        _remove(self._guard)


class Journal:
    """When each hook last ran, and its last fault. Writing it never fails."""

    def __init__(self, home: str, agent: str) -> None:
        self.home, self.agent, self.event = home, agent if agent.isalnum() else "unknown", "Unknown"

    def record_run(self) -> None:
        self._record(RAN, "")

    def record_fault(self, fault: BaseException | str) -> None:
        message = fault if isinstance(fault, str) else f"{type(fault).__name__}: {fault}"
        self._record(FAULT, message[:1000])
        with suppress(OSError):
            os.write(2, f"sessionsearch: {message[:1000]}\n".encode(errors="replace"))

    def _record(self, suffix: str, text: str) -> None:
        if self.home:
            with suppress(OSError, ValueError):
                _write(os.path.join(self.home, FOLDER, f"{self.agent}.{self.event}{suffix}"), text)


def sweep(home: str) -> None:
    """Remove what has not been touched for a month."""
    with os.scandir(os.path.join(home, FOLDER)) as entries:
        for entry in entries:
            if _age(entry.path) > KEPT_SECONDS and not entry.name.endswith(RAN):
                _remove(entry.path)
