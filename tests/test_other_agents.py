"""What is particular to Gemini CLI, pi, Copilot CLI, Cursor and Qwen Code."""

import random

import pytest
from other_agents import ACKNOWLEDGEMENT, Copilot, Cursor, Gemini, GeminiDocument, Pi, Qwen


def read(history, session):
    report = history.ingest(session.write())
    assert report.warnings == report.unreadable == []
    return history.events(session.id)


def kinds_and_texts(events):
    return [(event.kind, event.text) for event in events]


def test_gemini_rewrites_do_not_copy_the_file(history, home):
    session, noise = GeminiDocument(), random.Random(0)
    for number in range(40):
        session.user(f"Question {number}").assistant(noise.randbytes(5000).hex())
        history.catch_up([session.write()], seconds=30)
    history.close()
    assert (home / "store/archive.db").stat().st_size < 2 * len(session.data())


def test_a_gemini_document_and_the_log_that_resumed_it_are_one_session(history):
    document = GeminiDocument().user("One").run("ls", "a.txt").assistant("Two")
    before = read(history, document)
    log = Gemini(document.id, start="2026-07-01T09:00")
    log.records += document.messages.values()
    log.issued = document.issued
    assert read(history, log.user("Three"))[:-1] == before


def test_gemini_keeps_injected_text_and_attached_files_out_of_prompts(history):
    session = Gemini().user("<session_context>Today is Monday</session_context>")
    session.message("user", [{"text": "Read @a"}, {"text": "\n--- Content from referenced files ---"}, {"text": "A"}])
    session.user("A long expansion", displayContent="/review").user("What is a <state_snapshot>?").assistant("A tag")
    session.operation("$set", {"summary": "Reading"})
    assert kinds_and_texts(read(history, session)) == [
        ("user", "Read @a"),
        ("user", "/review"),
        ("user", "What is a <state_snapshot>?"),
        ("assistant", "A tag"),
    ]
    assert history.session(session.id).title == "Reading"


def test_gemini_can_compact_and_mask_by_replacing_all_messages(history):
    session = Gemini().user("One").assistant("Two").user("Three").run("ls", "a.txt")
    snapshot = {"id": "s", "type": "user", "content": "<state_snapshot>So far</state_snapshot>"}
    history_now = [
        snapshot,
        {"id": "a", "type": "gemini", "content": ACKNOWLEDGEMENT},
        *list(session.messages.values())[2:],
    ]
    events = read(history, session.operation("$set", {"messages": history_now}))
    assert [event.text for event in events if event.lost] == ["One", "Two"]
    response = {"id": events[3].call, "response": {"output": "<tool_output_masked>a</tool_output_masked>"}}
    masked = history_now[-1] | {"content": [{"functionResponse": response}]}
    events = read(history, session.operation("$set", {"messages": [*history_now[:-1], masked]}))
    assert [event.text for event in events if event.lost] == ["One", "Two", "a.txt"]
    assert [event.kind for event in events[4:]] == ["tool_result", "summary", "system"]


def test_gemini_rewinds_everything_for_an_unknown_id(history):
    session = Gemini().user("One").assistant("Two").operation("$rewindTo", "gone").user("Three")
    assert [event.text for event in read(history, session) if event.abandoned] == ["One", "Two"]


@pytest.mark.parametrize(
    ("report", "text", "ok"),
    [
        (
            "<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>",
            "no\nExit Code: 2",
            False,
        ),
        ("Output: Exit Code: 1\nfine\nProcess Group PGID: 7", "Exit Code: 1\nfine", True),
        ("Command moved to background (PID: 7)", "Command moved to background (PID: 7)", None),
    ],
)
def test_gemini_shell_reports(history, report, text, ok):
    result = read(history, Gemini().tool("run_shell_command", {"command": "make"}, report))[-1]
    assert (result.text, result.ok) == (text, ok)


def test_a_cut_off_gemini_document_is_archived(history):
    session = GeminiDocument().user("One")
    path = session.write()
    path.write_bytes(session.data()[:-30])
    assert history.ingest(path).files == 1
    assert kinds_and_texts(read(history, session)) == [("user", "One")]


def test_subagents_belong_to_their_parents(history):
    gemini, cursor, qwen = parents = [form().user("Delegate it") for form in (Gemini, Cursor, Qwen)]
    child = "0f0f0f0f-0000-4000-8000-000000000000"
    Gemini(child).user("Task").assistant("Report").write(gemini.write().parent / gemini.id / f"{child}.jsonl")
    Cursor(child).user("Task").assistant("Report").write(cursor.write().parent / "subagents" / f"{child}.jsonl")
    sidechain = Qwen(qwen.id).user("Task").assistant("Report")
    for record in sidechain.records:
        record |= {"isSidechain": True, "agentId": child}
    sidechain.write(qwen.write().parents[1] / "subagents" / qwen.id / "agent-1.jsonl")
    copilot = Copilot().user("Delegate it").user("Task", agent=child, source="agent-1").assistant("Report", agent=child)
    copilot.write()
    history.ingest()
    for parent in (*parents, copilot):
        assert kinds_and_texts(history.events(parent.id)) == [("user", "Delegate it")]
        assert kinds_and_texts(history.events(f"{parent.id}/{child}")) == [("system", "Task"), ("assistant", "Report")]


@pytest.mark.parametrize(
    ("form", "agent", "depth"),
    [(Gemini, "gemini", 1), (Qwen, "qwen", 1), (Cursor, "cursor", 2), (Copilot, "copilot", 0)],
)
def test_other_folders_of_a_project_are_not_walked(history, form, agent, depth):
    project = form().user("One").write().parents[depth]
    Pi().user("A fixture that the agent was working on").write(project / "files" / "sample.jsonl")
    history.ingest()
    assert [session.agent for session in history.sessions()] == [agent]


@pytest.mark.parametrize(("form", "agent"), [(Pi, "pi"), (Qwen, "qwen"), (Cursor, "cursor"), (Copilot, "copilot")])
def test_a_damaged_transcript_is_known_by_its_place(history, form, agent, tmp_path):
    session = form()
    session.write().write_text("damaged\n")
    history.ingest()
    (restored,) = history.restore(session.id, to=tmp_path / "out")
    assert restored.relative_to(tmp_path / "out").parts[0] == agent


def test_pi_reads_version_1_and_its_migration_as_the_same_events(history):
    session = Pi().user("One").assistant("Two").user("Three").compact(keep=1)
    migrated = session.records
    session.records = [migrated[0]] + [
        {name: value for name, value in record.items() if name not in ("id", "parentId", "firstKeptEntryId")}
        for record in migrated[1:]
    ]
    session.records[-1]["firstKeptEntryIndex"] = 4
    events = read(history, session)
    assert [event.text for event in events if event.lost] == ["One", "Two"]
    session.records = migrated
    assert read(history, session) == events


def test_pi_forks_titles_and_own_commands(history):
    parent, session = Pi(), Pi()
    session.records[0]["parentSession"] = str(parent.path())
    session.user('<skill name="review" location="/s">\nRules\n</skill>\n\nthe diff').entry(
        "custom_message", content="Hook"
    )
    session.message("bashExecution", command="make", output="no rule", exitCode=2).entry("session_info", name="Review")
    events = read(history, session)
    assert [(event.text, event.ok) for event in events] == [
        ("/skill:review the diff", None),
        ("make", None),
        ("no rule", False),
    ]
    found = history.session(session.id)
    assert (found.parent, found.title) == (parent.id, "Review")
    assert history.reopen_command(found) == ["pi", "--session", str(session.path())]


def test_copilot_tells_the_user_from_the_client(history):
    session = Copilot().user("Skill text", source="skill-review").user("Go on", isAutopilotContinuation=True)
    session.tool("ask_user", {"question": "Which?"}, "User selected: Postgres")
    session.tool("ask_user", {"question": "Sure?"}, "User responded: The user is not available to respond")
    session.event("session.compaction_complete", success=False)
    (session.write().parent / "workspace.yaml").write_text(
        f"id: {session.id}\nname: 'Pick a database'\nsummary: Which\n"
    )
    history.ingest()
    assert kinds_and_texts(history.events(session.id, kinds=["user", "summary"])) == [("user", "Postgres")]
    assert history.session(session.id).title == "Pick a database"


def test_copilot_follows_a_long_command_to_its_end(history):
    session = Copilot().tool(
        "bash", {"command": "make"}, "<command with shellId: 4 is still running after 30 seconds.>"
    )
    session.tool("read_bash", {"shellId": "4"}, "broken\n<shellId: 4 completed with exit code 2>")
    events = read(history, session)
    assert [event.ok for event in events if event.kind == "tool_result" and event.call == events[0].call] == [
        None,
        False,
    ]


def test_copilot_truncation_drops_the_oldest_messages(history):
    session = (
        Copilot().user("One").assistant("Two").user("Three").event("session.truncation", postTruncationMessagesLength=1)
    )
    assert [event.text for event in read(history, session) if event.lost] == ["One", "Two"]


def test_cursor_plain_text(history):
    session = Cursor()
    path = session.path().parents[1] / f"{session.id}.txt"
    path.parent.mkdir(parents=True)
    path.write_text(
        "user:\n<user_query>\nBuild it\n</user_query>\n\nassistant:\n[Thinking] Use make\n"
        "[Tool call] Shell\n  command: make all\n\n[Tool result] Shell\n\nassistant:\nBuilt.\n"
    )
    history.ingest()
    assert kinds_and_texts(history.events(session.id)) == [
        ("user", "Build it"),
        ("thinking", "Use make"),
        ("tool_call", "make all"),
        ("assistant", "Built."),
    ]


def test_qwen_tells_the_user_from_the_client(history):
    session = Qwen().user("Expanded", systemPayload={"displayText": "Typed"}).user("Tick", subtype="cron")
    session.user("Wait", subtype="mid_turn_user_message").user("<qwen:user-prompt-submit-context>Hook")
    session.chain("system", subtype="custom_title", systemPayload={"customTitle": "Named"})
    assert kinds_and_texts(read(history, session)) == [("user", "Typed"), ("system", "Tick"), ("user", "Wait")]
    assert history.session(session.id).title == "Named"
