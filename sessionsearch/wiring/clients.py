"""Where each client keeps its settings, and which of its events we need."""

import os
from pathlib import Path
from typing import NamedTuple

from sessionsearch.readers import READERS
from sessionsearch.repository import find_repository, worktree_of

COMMON_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "Stop", "SessionEnd")
GUARD_EVENTS = ("PreToolUse", "PostToolBatch")
"""Only for Claude Code: Codex takes the lost facts before its model's next step."""
SKILL = "skills/sessionsearch/SKILL.md"


class Client(NamedTuple):
    """One agent's files, for the user or for one project."""

    agent: str
    project: Path | None
    events: tuple[str, ...]
    hooks_file: Path
    servers_file: Path
    servers_table: tuple[str, ...]
    """The keys that lead to the MCP servers in `servers_file`."""
    skill_file: Path


def client(agent: str, folder: Path | None = None) -> Client:
    """The files for the worktree that holds `folder`; without one, the user's."""
    project = worktree_of(folder) if folder else None
    return _claude(project) if agent == "claude" else _codex(project)


def is_present(agent: str) -> bool:
    return READERS[agent].home().is_dir()


def _claude(project: Path | None) -> Client:
    """What we write names this machine's paths, so for a project it goes into the files that are not shared."""
    folder = project / ".claude" if project else READERS["claude"].home()
    state = (READERS["claude"].home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    scope: tuple[str, ...] = ()
    if project:
        found = find_repository(project)
        scope = ("projects", Path(found.root if found else project).as_posix())
    settings = folder / ("settings.local.json" if project else "settings.json")
    events = COMMON_EVENTS + GUARD_EVENTS
    return Client("claude", project, events, settings, state, (*scope, "mcpServers"), folder / SKILL)


def _codex(project: Path | None) -> Client:
    folder = project / ".codex" if project else READERS["codex"].home()
    skill = (project or Path.home()) / ".agents" / SKILL
    return Client(
        "codex", project, COMMON_EVENTS, folder / "hooks.json", folder / "config.toml", ("mcp_servers",), skill
    )
