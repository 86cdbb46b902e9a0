"""What sessionsearch tells an agent comes back in its transcript, and must not count as new evidence."""

import json

import pytest
from transcripts import Claude, Codex

from sessionsearch import marker


def indexed(history, session):
    history.ingest(session.write())
    return [(event.kind, event.text, event.ok) for event in history.events(session.id)][1:]


@pytest.mark.parametrize(
    "command",
    [
        'sessionsearch query "a; b && c"',
        "cd 'my shop' && time ~/.local/bin/sessionsearch show a1b2 2>&1 | head -50",
        "NO_COLOR=1 uvx sessionsearch recover; echo ---; python -m sessionsearch note list || true",
        "bash -lc 'sessionsearch query x'",
        "'/opt/my tools/sessionsearch' query x",
        r'& "C:\Program Files\sessionsearch.exe" list',
        r'sh -c "\"/opt/my tools/sessionsearch\" show a1b2"',
        "timeout 9 uv run \\\n  sessionsearch query x",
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
        "bash -c 'make; sessionsearch recover'",
        "echo tried > LOG; sessionsearch query port",
        'git commit -m "$(sessionsearch recap)"',
        "for word in a b; do sessionsearch query $word; done",
    ],
)
def test_a_call_that_also_does_other_work_keeps_its_command_and_outcome(history, command):
    call, result = indexed(history, Claude().user("Look").run(command, "An old finding.", ok=False))
    assert command in call[1]
    assert result == ("tool_result", "", False)


@pytest.mark.parametrize(
    "command",
    [
        "ls sessionsearch/",
        "sessionsearch ingest",
        "my-sessionsearch query x",
        'grep -rn "sessionsearch query" README.md',
        "grep sessionsearch list",
        "bash -c 'grep \"sessionsearch query\" README.md'",
        "git commit -m 'Mention\nsessionsearch query in the docs'",
        "echo 'try sessionsearch query' > TIPS",
        "cat > TIPS <<'END'\nsessionsearch query port\nEND\nwc TIPS",
    ],
)
def test_other_commands_are_evidence(history, command):
    assert indexed(history, Claude().user("Look").run(command, "Output."))[1] == ("tool_result", "Output.", True)


def test_reading_part_of_a_hand_over_is_left_out(history):
    arguments = {"file_path": "/data/store/handovers/0a1b2c/resume-prompt.md", "offset": 20}
    assert indexed(history, Claude().user("Look").tool("Read", arguments, "20\tAn old finding.")) == []


OURS = marker.wrap("resume", "An old finding.")


@pytest.mark.parametrize(
    "mention",
    [
        "The prompt begins with <sessionsearch-resume> and then it fails",
        "The prompt begins with <sessionsearch-resume>\nand then it fails",
        "<sessionsearch-task> is printed twice",
        "All between <sessionsearch-notes> and </sessionsearch-notes> is missing",
    ],
)
@pytest.mark.parametrize("after", ["", f"\n{OURS}"])
def test_a_mention_of_our_tags_is_kept(history, mention, after):
    assert indexed(history, Claude().user("Look").user(mention + after)) == [("user", mention, None)]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (f"Go on\n{OURS[:30]}", "Go on"),
        (f"Hook says: {OURS}", "Hook says:"),
        (f"{' '.join(OURS.split())} Go on", "Go on"),
        (json.dumps([OURS]), '[""]'),
    ],
)
def test_our_text_is_left_out_though_a_client_reshaped_it(history, given, kept):
    assert indexed(history, Claude().user("Look").user(given)) == [("user", kept, None)]


def test_the_start_of_our_text_is_no_title(history):
    history.ingest(Claude().user("Look").add(type="last-prompt", lastPrompt=" ".join(OURS.split())[:30]).write())
    assert history.sessions()[0].title == "Look"


@pytest.mark.parametrize(
    "text",
    [
        "<goal>Ship the importer</goal>\nNever touch prod",
        "<command-line> flags are broken",
        "<command-name>/fix</command-name> shows up in the log",
        "<bash-input>ls</bash-input> is not escaped",
        "<image> tags lose their size",
        "Caveat: The messages below are from staging",
    ],
)
@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_message_that_only_starts_like_the_clients_own_is_the_users(history, agent, text):
    assert indexed(history, agent().user("Look").user(text)) == [("user", text, None)]
