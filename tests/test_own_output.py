"""What sessionsearch tells an agent comes back in its transcript, and must not count as new evidence."""

import pytest
from transcripts import Claude, Codex


def indexed(history, session):
    history.ingest(session.write())
    return [(event.kind, event.text, event.ok) for event in history.events(session.id)][1:]


@pytest.mark.parametrize(
    "command",
    [
        'sessionsearch query "a; b && c"',
        "cd 'my shop' && time ~/.local/bin/sessionsearch show a1b2 2>&1 | head -50",
        "NO_COLOR=1 uvx sessionsearch recover; echo ---; python -m sessionsearch note list || true",
        "sed -n 5,90p /data/store/handovers/0a1b2c/resume-prompt.md",
    ],
)
@pytest.mark.parametrize("agent", [Claude, Codex])
def test_our_commands_and_their_output_are_left_out(history, agent, command):
    assert indexed(history, agent().user("Look").run(command, "An old finding.")) == []


@pytest.mark.parametrize(
    "command",
    [
        "pytest -x && sessionsearch query port",
        "git commit -m 'Mention\nsessionsearch query in the docs'",
        "bash -c 'make; sessionsearch recover'",
        "echo 'try sessionsearch query' > TIPS",
    ],
)
def test_a_call_that_also_does_other_work_keeps_its_command_and_outcome(history, command):
    call, result = indexed(history, Claude().user("Look").run(command, "An old finding.", ok=False))
    assert command in call[1]
    assert result == ("tool_result", "", False)


@pytest.mark.parametrize("command", ["ls sessionsearch/", "sessionsearch ingest", "my-sessionsearch query x"])
def test_other_commands_are_evidence(history, command):
    assert indexed(history, Claude().user("Look").run(command, "Output."))[1] == ("tool_result", "Output.", True)


def test_reading_part_of_a_hand_over_is_left_out(history):
    arguments = {"file_path": "/data/store/handovers/0a1b2c/resume-prompt.md", "offset": 20}
    assert indexed(history, Claude().user("Look").tool("Read", arguments, "20\tAn old finding.")) == []
