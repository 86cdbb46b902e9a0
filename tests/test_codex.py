"""What Codex's records become."""

import json

import pytest
import zstandard
from reading import lost, read, said, typed
from transcripts import Codex

from sessionsearch.model import Step

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: ../b.py\n-a\n+b\n*** Add File: /tmp/c.py\n*** End Patch"


def message(*texts, role="user"):
    return {"role": role, "content": [{"type": "input_text", "text": text} for text in texts]}


def script(session, source, *output):
    call = f"call_{len(session.records)}"
    session.item("custom_tool_call", name="exec", call_id=call, input=source)
    blocks = message("Script completed\nWall time 0.1 seconds\nOutput:\n", *output)["content"]
    return session.item("custom_tool_call_output", call_id=call, output=blocks)


def continuation(base, size, session_id=None, **meta):
    return Codex(
        session_id, start="2026-07-02", meta={"history_base": {"thread_id": base.id, "end_byte_offset": size}} | meta
    )


def test_text_that_is_stored_three_times_is_read_once(history):
    session = Codex(branch="fix").user("Go").thinking("Hm").notify("agent_reasoning", text="Hm").assistant("Done")
    session.notify("item_completed", item={"type": "AgentMessage", "content": [{"type": "Text", "text": "Done"}]})
    session.notify("task_complete", last_agent_message="Done").add(type="turn_context", payload={"cwd": "/work/api"})
    events = read(history, session.user("Go"))
    assert said(events) == [("user", "Go"), ("thinking", "Hm"), ("assistant", "Done"), ("user", "Go")]
    assert [(event.branch, event.cwd) for event in events[2:]] == [("fix", "/work/shop"), ("fix", "/work/api")]


def test_cumulative_reasoning_is_read_once(history):
    session = Codex()
    for parts in (["A"], ["A", "B"], ["A", "B"], [], ["C"]):
        session.item("reasoning", summary=[{"type": "summary_text", "text": part} for part in parts])
    assert [event.text for event in read(history, session)] == ["A", "B", "C"]


def test_the_first_generation_has_no_envelope(history):
    session = Codex()
    session.records = [
        {"id": session.id, "timestamp": "2025-08-01T10:00:00Z", "instructions": None, "git": {"branch": "old"}},
        {"record_type": "state"},
        {"type": "message", **message("<environment_context>\n<cwd>/work/old</cwd>\n</environment_context>")},
        *[{"type": "message", **message("Go")}] * 2,
    ]
    assert typed(read(history, session)) == ["Go", "Go"]
    assert (history.session(session.id).cwd, history.session(session.id).branch) == ("/work/old", "old")


def test_each_block_is_judged_by_itself(history):
    session = Codex().item("message", **message("Rules", role="developer"))
    for injected in ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions for /w", "<skill>"):
        session.item("message", **message(injected))
    session.item("message", **message("<permissions instructions>", "<turn_aborted>", "Mixed in"))
    session.item("message", **message("<subagent_notification>done", "<user_shell_command>ls"))
    session.user("# Context from my IDE setup:\n## Open tabs:\n- a.py\n## My request for Codex:\nRename it")
    labels = {"content_item_kinds": ["agents_md.instructions", "user.text"]}
    session.item(
        "message", **message("Plain rules", "<skill> is what?"), internal_chat_message_metadata_passthrough=labels
    )
    assert typed(read(history, session)) == ["Mixed in", "Rename it", "<skill> is what?"]


def test_answers_are_the_users_words_unless_secret(history):
    questions = [{"id": "a", "question": "Which store?"}, {"id": "b", "question": "PIN?", "isSecret": True}]
    output = json.dumps({"answers": {"a": {"answers": ["Redis"]}, "b": {"answers": ["8642"]}}})
    events = read(history, Codex().tool("request_user_input", {"questions": questions}, output))
    assert typed(events) == ["Which store? → Redis"]
    assert not any("8642" in event.text for event in events)


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "ok"),
    [
        ("shell", {"command": ["bash", "-lc", "make a"]}, '{"output":"BODY","metadata":{"exit_code":2}}', False),
        ("container.exec", {"command": ["make", "a"]}, '{"output":"BODY","metadata":{"exit_code":0}}', True),
        ("shell_command", {"command": "make a"}, "Exit code: 0\nWall time: 1 seconds\nOutput:\nBODY", True),
        ("exec_command", {"cmd": "make a"}, "Chunk ID: 1\nProcess exited with code -1\nOutput:\nBODY", False),
        (
            "exec_command",
            {"cmd": "make a"},
            "Command: a\nExit code: 0\nChunk ID: 1\nExit code: 1\nOutput:\nBODY",
            False,
        ),
        ("exec_command", {"cmd": "make a"}, "Process running with session ID 4\nOutput:\nBODY", None),
        ("exec_command", {"cmd": "make a"}, "BODY", None),
    ],
)
def test_the_outcome_comes_from_the_header_alone(history, tool, arguments, output, ok):
    body = "it said: Process exited with code 7"
    call, result = read(history, Codex().tool(tool, arguments, output.replace("BODY", body)))
    assert (call.action, call.command, result.text, result.ok) == ("run", "make a", body, ok)


def test_a_long_command_gets_its_outcome_from_a_poll(history):
    session = Codex().tool("exec_command", {"cmd": "make"}, "Process running with session ID 4\nOutput:\n")
    script(session, "await tools.write_stdin({session_id: 4})", '{"chunk_id":"1","session_id":4,"output":"wait"}')
    call, *_, last = read(
        history, session.tool("write_stdin", {"session_id": 4}, "Process exited with code 2\nOutput:\nno")
    )
    assert (last.call, last.ok) == (call.call, False)


@pytest.mark.parametrize(
    "add",
    [
        lambda s: s.item("custom_tool_call", name="apply_patch", call_id="c", input=PATCH.replace("\n", "\r\n")),
        lambda s: s.tool("apply_patch", {"input": PATCH}),
        lambda s: s.tool("shell", {"command": ["apply_patch", PATCH]}),
        lambda s: s.tool("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF", "workdir": "."}),
        lambda s: s.item("local_shell_call", call_id="c", action={"command": ["apply_patch", PATCH]}),
        lambda s: script(s, f"await tools.apply_patch({json.dumps(PATCH)})"),
        lambda s: script(s, f"await tools.apply_patch(`{PATCH}`)"),
    ],
)
def test_every_form_of_patch_names_its_files(history, add):
    call = read(history, add(Codex()))[0]
    assert (call.action, call.files) == ("edit", ("/work/shop/a.py", "/work/b.py", "/tmp/c.py"))


def test_an_edit_can_fail_and_a_search_for_a_patch_is_no_edit(history):
    events = read(history, Codex().edit("a.py").edit("a.py", ok=False).run("rg '*** Begin Patch'"))
    assert [event.ok for event in events[1::2]] == [True, False, True]
    assert events[4].action == "run"


def test_windows_paths(history):
    session = Codex(cwd="C:\\work\\shop").user("Go").edit("src/a.py").edit("D:\\b.py").edit("\\\\nas\\share\\c.py")
    files = [file for event in read(history, session) for file in event.files]
    assert files == ["C:\\work\\shop\\src\\a.py", "D:\\b.py", "\\\\nas\\share\\c.py"]
    assert [found.session_id for found in history.sessions(project="shop", file="src/a.py")] == [session.id]


@pytest.mark.parametrize(
    "arguments", ['{cmd:"ls \\"a\\""}', '{"cmd": "ls \\"a\\""}', "{cmd: 'ls \"a\"'}", '{cmd:`ls "a"`}']
)
def test_a_script_names_its_commands_and_can_complete_though_they_failed(history, arguments):
    output = '{"chunk_id":"1","exit_code":1,"output":"no such file"}'
    call, result = read(history, script(Codex(), f"text(await tools.exec_command({arguments}))", output))
    assert (call.command, result.text, result.ok) == ('ls "a"', "no such file", False)


def test_notifications_give_the_outcomes_inside_a_script(history):
    session = Codex().notify("patch_apply_end", call_id="x", success=True, changes={"a.py": {"move_path": "b.py"}})
    run = {"type": "CommandExecution", "id": "y", "command": ["sh", "-c", "make"], "exit_code": 2}
    edit, command = read(history, session.notify("item_completed", item=run))
    assert (edit.files, edit.ok) == (("/work/shop/a.py", "/work/shop/b.py"), True)
    assert (command.command, command.ok) == ("make", False)


def test_plans(history):
    session = script(Codex().plan({"Test": "pending"}), 'tools.update_plan({plan:[{step:"Test",status:"completed"}]})')
    steps = [event.steps for event in read(history, session) if event.action == "plan"]
    assert steps == [(Step("Test", "pending"),), (Step("Test", "completed"),)]


def test_a_compaction_keeps_exactly_what_it_lists(history):
    session = Codex().user("yes").user("old").assistant("dropped").user("yes").run("ls", "a.py").assistant("kept")
    kept = [message("yes"), message("kept", role="assistant"), {"type": "compaction", "encrypted_content": "x"}]
    events = read(
        history, session.add(type="compacted", payload={"message": "", "replacement_history": kept}).user("new")
    )
    assert lost(events) == ["yes", "old", "dropped", "ls", "a.py"]
    assert said(events[3:4] + events[-3:]) == [("user", "yes"), ("assistant", "kept"), ("summary", ""), ("user", "new")]


def test_an_old_compaction_keeps_the_newest_prompts_within_its_budget(history):
    session = Codex().user("small").user("large " * 20_000).user("newest").assistant("reply")
    summary = {"type": "message", **message("We did A", role="assistant")}
    session.add(type="response_item", payload=summary, metadata={"compaction_output": True})
    events = read(
        history, session.add(type="compacted", payload={"message": "Another language model started this.\nWe did A"})
    )
    assert said(event for event in events if not event.lost) == [("user", "newest"), ("summary", "We did A")]


def test_rollbacks_count_surviving_turns_and_cross_compactions(history):
    session = Codex().user("one").assistant("1").user("two").compact(keep=0).user("three").assistant("3")
    session.item("message", **message("<environment_context>")).notify("thread_rolled_back", num_turns=1)
    events = read(
        history, session.notify("thread_rolled_back", num_turns=1).user("four").notify("turn_aborted", reason="x")
    )
    assert typed(event for event in events if event.abandoned) == ["two", "three"]
    assert typed(event for event in events if not event.abandoned) == ["one", "four"]
    assert lost(events) == []


def test_a_revert_continues_the_thread_in_another_file(history):
    base = Codex().user("one").assistant("1")
    reverted = continuation(base, len(base.data()), base.id).user("two again")
    reverted.write(base.path().with_name(f"rollout-2026-07-02T00-00-00-{base.id}_{Codex().id}.jsonl"))
    events = read(history, base.user("two").assistant("2"))
    assert typed(events) == ["one", "two", "two again"]
    assert [event.text for event in events if event.abandoned] == ["two", "2"]
    assert len(history.sessions()) == 1


def test_a_fork_inherits_history_up_to_its_cutoff(history):
    base = Codex().user("one")
    fork = continuation(base, len(base.data()), forked_from_id=base.id).user("two")
    second_fork = continuation(fork, len(fork.data())).user("three")
    base.user("beyond").write(), fork.user("beyond too").write()
    assert typed(read(history, second_fork)) == ["one", "two", "three"]
    assert history.session(fork.id).parent == base.id


def test_only_the_first_header_identifies_a_file(history):
    parent, fork = Codex(branch="main").user("Why is the coupon slow?"), Codex(branch="fork")
    for record in parent.records:
        fork.add(**{name: value for name, value in record.items() if name != "timestamp"})
    assert typed(read(history, parent)) == typed(read(history, fork))
    assert (history.session(fork.id).branch, history.session(fork.id).parent) == ("fork", parent.id)
    assert len(history.query("coupon", mode="keyword")) == 1


def test_subagents_belong_to_the_root_and_approval_reviews_are_left_out(history):
    root = Codex().user("Start")
    spawn = {"thread_spawn": {"parent_thread_id": "middle", "agent_path": "/root/guardian_bug"}}
    child = Codex(meta={"session_id": root.id, "source": {"subagent": spawn}, "subagent_history_start_ordinal": 2})
    for ordinal, text in enumerate(["inherited", "Find the bug"], 1):
        child.add(type="response_item", ordinal=ordinal, payload={"type": "message", **message(text)}).write()
    Codex(meta={"session_id": root.id, "source": {"subagent": {"other": "guardian"}}}).user("Start").write()
    read(history, root)
    assert said(history.events(f"{root.id}/{child.id}")) == [("system", "Find the bug")]
    assert {session.subagent for session in history.sessions(subagents=True)} == {None, child.id}


def test_the_last_title_wins(history, home):
    first, second = Codex().user("a").notify("thread_name_updated", thread_name="By event"), Codex().user("b")
    first.write()
    entries = [json.dumps({"id": second.id, "thread_name": name}) + "\n" for name in ("Old", "New")]
    (home / ".codex/session_index.jsonl").write_text("".join(entries))
    read(history, second)
    assert {session.title for session in history.sessions()} == {"By event", "New"}


def test_archiving_compressing_and_migrating_add_no_events(history, home):
    session = Codex().user("one").run("ls", "a.py").user("two").notify("thread_rolled_back", num_turns=1)
    before = read(history, session)
    session.path().unlink()
    archived = home / ".codex/archived_sessions" / session.path().name
    session.records = [record | {"ordinal": number} for number, record in enumerate(session.records[:-3])]
    session.write(archived).with_suffix(".jsonl.zst").write_bytes(zstandard.compress(session.data()))
    report = history.ingest()
    assert (report.changed, report.events) == (2, 0)
    assert history.events(session.id) == before
