"""The hooks' journal, read back for `status`."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from sessionsearch.hooks.state import FAULT, FOLDER, RAN
from sessionsearch.masking import clean
from sessionsearch.model import timestamp


class HookRun(Struct, frozen=True, kw_only=True):
    agent: str
    event: str
    last_run: str | None
    last_error: str | None
    last_error_at: str | None


def last_runs(home: Path) -> list[HookRun]:
    folder = home / FOLDER
    runs = []
    for name in sorted({path.stem for path in folder.glob("*.*.*") if path.suffix in (RAN, FAULT)}):
        agent, _, event = name.partition(".")
        ran, fault = folder / f"{name}{RAN}", folder / f"{name}{FAULT}"
        error = clean(fault.read_text(encoding="utf-8", errors="replace")) if fault.exists() else None
        runs.append(
            HookRun(agent=agent, event=event, last_run=_written(ran), last_error=error, last_error_at=_written(fault))
        )
    return runs


def _written(path: Path) -> str | None:
    return timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC)) if path.exists() else None
