"""Wire sessionsearch into Claude Code and Codex by editing their settings: hooks, the MCP server and a skill."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from sessionsearch.errors import SessionSearchError
from sessionsearch.wiring import clients
from sessionsearch.wiring.clients import Client
from sessionsearch.wiring.documents import Change, Table, content, edited, expect, parsed
from sessionsearch.wording import CLIENTS

SERVER = "sessionsearch"
PYTHON_OPTIONS = ("-P", "-m", "sessionsearch")
"""`-P`, or a `json.py` in the user's project would be run in place of the real one."""
OWN_HOOK = re.compile(r" -P -m sessionsearch hook |^(?:\S*[/\\])?sessionsearch hook(?: [^;&|]*)?$")
TIMEOUT_SECONDS, TIMEOUT_SECONDS_AT_END = 15, 3


class Wiring(Struct, frozen=True, kw_only=True):
    agent: str
    project: str | None
    """None for the user's own settings."""
    hooks: list[str]
    mcp: bool
    skill: bool
    problem: str | None = None


def installation(client: Client, home: Path) -> list[Change]:
    """The changes that wire a client to the store in `home`; none if it is wired already."""
    skill = Path(__file__).with_name("SKILL.md").read_bytes()
    return _changes(client, _hooks(client, home), _server(client, home), skill)


def removal(client: Client) -> list[Change]:
    return _changes(client, {}, None, None)


def in_effect(folder: Path) -> list[Wiring]:
    """What is wired for the user, by agent; then whatever is wired for the project of `folder`."""
    users = [clients.client(agent) for agent in CLIENTS]
    projects = [clients.client(agent, folder) for agent in CLIENTS]
    local = [_inspect(own) for own, user in zip(projects, users, strict=True) if own.hooks_file != user.hooks_file]
    return [*map(_inspect, users), *(found for found in local if found.hooks or found.mcp or found.problem)]


def _inspect(client: Client) -> Wiring:
    hooks: list[str] = []
    has_server, problem = False, None
    try:
        events = expect(parsed(client.hooks_file).get("hooks", {}), dict, client.hooks_file, "hooks")
        hooks = [event for event, groups in events.items() if _own_handlers(groups)]
        has_server = SERVER in _descend(parsed(client.servers_file), client)[-1]
    except (SessionSearchError, OSError) as error:
        problem = str(error)
    project = str(client.project) if client.project else None
    skill = client.skill_file.exists()
    return Wiring(agent=client.agent, project=project, hooks=hooks, mcp=has_server, skill=skill, problem=problem)


def _changes(client: Client, hooks: dict[str, Table], server: Table | None, skill: bytes | None) -> list[Change]:
    changes = (
        edited(client.hooks_file, lambda settings: _set_hooks(settings, client, hooks)),
        edited(client.servers_file, lambda settings: _set_server(settings, client, server)),
        Change(client.skill_file, content(client.skill_file), skill),
    )
    return [change for change in changes if change.after != change.before]


def _hooks(client: Client, home: Path) -> dict[str, Table]:
    """The interpreter and the store are named in full, as a client's PATH and environment may not be the shell's."""
    words = [Path(sys.executable).as_posix(), *PYTHON_OPTIONS, "hook", client.agent, home.as_posix()]
    command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    timeouts = dict.fromkeys(client.events, TIMEOUT_SECONDS) | {"SessionEnd": TIMEOUT_SECONDS_AT_END}
    return {event: {"type": "command", "command": command, "timeout": seconds} for event, seconds in timeouts.items()}


def _server(client: Client, home: Path) -> Table:
    launch = {"command": sys.executable, "args": [*PYTHON_OPTIONS, "mcp"]}
    # Codex passes on only the variables that it is told to, and these say where the package and the model are.
    own = {"type": "stdio"} if client.agent == "claude" else {"env_vars": ["PYTHONPATH", "XDG_CACHE_HOME"]}
    return {**launch, **own, "env": {"SESSIONSEARCH_HOME": str(home)}}


def _own_handlers(groups: Any) -> list[tuple[Table, Table]]:
    """Each of our handlers among an event's groups, after its group."""
    return [
        (group, handler)
        for group in (groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for handler in group["hooks"]
        if isinstance(handler, dict) and OWN_HOOK.search(str(handler.get("command")))
    ]


def _set_hooks(settings: Table, client: Client, wanted: dict[str, Table]) -> None:
    """Ours are updated in place or appended, because Codex remembers approvals by position."""
    events = expect(settings.get("hooks", {}), dict, client.hooks_file, "hooks")
    had_any = bool(events)
    for event in dict.fromkeys([*events, *wanted]):
        surplus = _own_handlers(events.get(event))
        if event in wanted and surplus:
            surplus.pop(0)[1].update(wanted[event])
        elif event in wanted:
            groups = expect(events.setdefault(event, []), list, client.hooks_file, f"hooks.{event}")
            groups.append({"hooks": [wanted[event]]})
        for group, handler in surplus:
            group["hooks"] = [other for other in group["hooks"] if other is not handler]
            events[event] = [other for other in events[event] if other is not group or group["hooks"]]
            if not events[event]:
                del events[event]
    if events:
        settings["hooks"] = events
    elif had_any:
        del settings["hooks"]


def _descend(settings: Table, client: Client) -> list[Table]:
    """The tables on the way to the servers, from the top; missing ones are made."""
    tables = [settings]
    for key in client.servers_table:
        tables[-1].setdefault(key, {})
        tables.append(expect(tables[-1][key], dict, client.servers_file, key))
    return tables


def _set_server(settings: Table, client: Client, wanted: Table | None) -> None:
    if wanted is None and not _inspect(client).mcp:
        return
    tables = _descend(settings, client)
    if wanted is None:
        del tables[-1][SERVER]
        for outer, key in reversed(list(zip(tables, client.servers_table, strict=False))):
            if not outer[key]:
                del outer[key]
    elif isinstance(present := tables[-1].get(SERVER), dict):  # the user's additions to it stay
        variables = dict(expect(present.get("env", {}), dict, client.servers_file, "env")) | wanted["env"]
        present.update({key: value for key, value in {**wanted, "env": variables}.items() if present.get(key) != value})
    else:
        tables[-1][SERVER] = wanted
