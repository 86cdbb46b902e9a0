"""What a client tells a hook."""

WRITING_TOOLS = frozenset(
    "Edit MultiEdit NotebookEdit Write apply_patch Bash Monitor PowerShell Agent Task Workflow".split()
)
LONGEST_NAME = 128


class Call:
    """Both clients send the same fields. Any but the event and the session can be missing."""

    def __init__(self, payload: object, agent: str) -> None:
        if not isinstance(payload, dict):
            raise ValueError("the input is not a JSON object")
        fields = {name: value for name, value in payload.items() if isinstance(value, str)}
        self.event = _file_safe(fields.get("hook_event_name", ""), "hook_event_name")
        self.session_id = _file_safe(fields.get("session_id", ""), "session_id")
        self.transcript = fields.get("transcript_path", "")
        self.agent = _file_safe(agent or ("codex" if "rollout-" in self.transcript[-100:] else "claude"), "agent")
        self.cwd = fields.get("cwd") or "."
        self.source = fields.get("source", "")
        self.tool = fields.get("tool_name", "")
        self.is_in_subagent = bool(fields.get("agent_id"))

    @property
    def can_write(self) -> bool:
        """Nothing says what another server's tool does, so it counts."""
        return self.tool in WRITING_TOOLS or (self.tool.startswith("mcp__") and "sessionsearch__" not in self.tool)


def _file_safe(name: str, what: str) -> str:
    if not (len(name) <= LONGEST_NAME and name.isascii() and name.replace("-", "").replace("_", "").isalnum()):
        raise ValueError(f"the input has no usable {what}")
    return name
