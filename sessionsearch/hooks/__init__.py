"""What Claude Code and Codex run at their events. Whatever happens, it exits 0 in time and blocks no prompt.

Most calls have nothing to do. They end here, before anything slow is imported.
"""

import gc
import json
import os
import sys
import threading

from sessionsearch.hooks.call import Call
from sessionsearch.hooks.state import Journal, SessionState
from sessionsearch.marker import INTERNAL_VARIABLE

LONGEST_SECONDS = 8.0
LONGEST_SECONDS_AT_END = 2.5
"""Both are under the time-outs that `install` sets."""
ARCHIVING_EVENTS = ("SessionStart", "PreCompact", "Stop", "SessionEnd")
ENDS_OF_STEP = ("PostToolBatch", "UserPromptSubmit", "SessionStart", "Stop", "SessionEnd")


def run(agent: str = "", home: str = "") -> None:
    """Answer the event on stdin. Without `agent` it is told from the transcript's name."""
    if os.environ.get(INTERNAL_VARIABLE):
        return
    journal = Journal(home, agent or "claude")
    watchdog = _watchdog(LONGEST_SECONDS, journal)
    try:
        journal.home = home = home or _default_home()
        call = Call(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")), agent)
        journal.agent, journal.event = call.agent, call.event
        if call.event == "SessionEnd":
            _watchdog(LONGEST_SECONDS_AT_END, journal)
        journal.record_run()
        if reply := _reply(call, SessionState(home, call.session_id), journal):
            output = {"hookSpecificOutput": {"hookEventName": call.event} | reply}
            with open(1, "wb", closefd=False) as stdout:  # a failed flush of `sys.stdout` would change the exit status
                stdout.write(json.dumps(output).encode())
    except BaseException as error:
        journal.record_fault(error)
    watchdog.cancel()


def _reply(call: Call, state: SessionState, journal: Journal) -> dict[str, str]:
    if call.is_in_subagent:
        return {}
    if call.event in ENDS_OF_STEP:
        state.lift_guard()
    if not (
        call.event in ARCHIVING_EVENTS
        or (call.event == "UserPromptSubmit" and state.is_owed())
        or (call.event == "PreToolUse" and (state.is_time_to_try() or state.is_guarded()))
    ):
        return {}
    gc.disable()  # the process is about to end
    from sessionsearch.hooks.events import respond

    return respond(call, state, journal)


def _watchdog(seconds: float, journal: Journal) -> threading.Timer:
    """Ending the process is safe at any moment: SQLite rolls back, and the next hook carries on."""

    def give_up() -> None:
        journal.record_fault(TimeoutError(f"stopped after {seconds:g} s"))
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    return timer


def _default_home() -> str:
    if (home := os.environ.get("SESSIONSEARCH_HOME", "~"))[:1] not in ("", "~"):
        return home
    from sessionsearch.settings import default_home

    return str(default_home())
