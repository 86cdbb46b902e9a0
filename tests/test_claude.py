"""What Claude Code's records become."""

import json

import pytest
from reading import lost, read, said, typed
from transcripts import Claude

from sessionsearch.model import Step

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def queue(session, operation, content=None, **fields):
    return session.add(
        type="queue-operation", operation=operation, **({"content": content} if content else {}), **fields
    )


def deliver(session, prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt"} | fields
    return session.chain("attachment", attachment=attachment)


def subagent(parent, name, folder="subagents"):
    child = Claude(parent.id)
    child.user("Find the tax table", isSidechain=True, agentId=name)
    child.assistant("It is in rates.csv", isSidechain=True, agentId=name)
    return child.write(parent.path().with_suffix("") / folder / f"agent-{name}.jsonl")


def test_events_are_typed_and_carry_their_place(history):
    session = Claude(branch="fix").user("Fix it").thinking("Hm").run("make test", "2 failed", ok=False).edit("a.py")
    session.cwd, session.branch = "/work/shop/api", "main"
    prompt, thought, run, failure, edit, edited, reply = read(history, session.assistant("Done"))
    assert said([prompt, thought, reply]) == [("user", "Fix it"), ("thinking", "Hm"), ("assistant", "Done")]
    assert (run.kind, run.action, run.command) == ("tool_call", "run", "make test")
    assert (failure.kind, failure.call, failure.tool, failure.ok) == ("tool_result", run.call, "Bash", False)
    assert (edit.action, edit.files, edited.ok) == ("edit", ("/work/shop/a.py",), True)
    assert (prompt.branch, prompt.cwd, reply.branch, reply.cwd) == ("fix", "/work/shop", "main", "/work/shop/api")
    assert prompt.timestamp == "2026-07-01T09:00:01.000Z"


def test_order_is_that_of_the_file(history):
    session = Claude().user("first", timestamp="2026-07-02T00:00:00Z").assistant("second")
    assert [event.text for event in read(history, session)] == ["first", "second"]


@pytest.mark.parametrize(
    ("outcome", "ok"), [({"interrupted": True}, False), ({"backgroundTaskId": "b1"}, None), ("text", True), ([1], True)]
)
def test_outcomes(history, outcome, ok):
    assert (
        read(history, Claude().tool("Bash", {"command": "make"}, "Exit code 2 is expected", outcome=outcome))[1].ok
        is ok
    )


def test_plans_and_tasks(history):
    session = Claude().plan({"Test": "completed", "Ship": "pending"})
    session.tool("TaskCreate", {"subject": "Review"}, "Task #7 created: Review", outcome={"task": {"id": "7"}})
    session.tool("TaskUpdate", {"taskId": "7", "status": "deleted"}).tool("ExitPlanMode", {"plan": "Do A"}, "OK: Do A")
    events = read(history, session)
    assert [(event.action, event.steps) for event in events if event.steps] == [
        ("plan", (Step("Test", "completed"), Step("Ship", "pending"))),
        ("task", (Step("Review", "pending", "7"),)),
        ("task", (Step("", "deleted", "7"),)),
    ]
    assert said(event for event in events if "Do A" in event.text) == [("assistant", "Do A")]


def test_a_split_reply_keeps_each_block_once(history):
    first, second, third = ({"type": "text", "text": text} for text in ("one", "two", "three"))
    session = Claude().blocks(first, id="m").blocks(second, id="m").blocks(first, second, third, id="m")
    session.blocks({"type": "thinking", "thinking": ""}, {"type": "redacted_thinking", "data": "x"}).blocks(first)
    assert [event.text for event in read(history, session)] == ["one", "two", "three", "one"]


def test_locally_generated_text_is_not_the_assistants(history):
    session = Claude().assistant("API Error: 529", isApiErrorMessage=True)
    session.chain("assistant", message={"model": "<synthetic>", "content": "Limit reached"})
    assert said(read(history, session)) == [("system", "API Error: 529"), ("system", "Limit reached")]


def test_injected_text_is_not_the_users(history):
    session = Claude().user("<system-reminder>Be brief</system-reminder>Use port 81")
    session.user([{"type": "text", "text": t} for t in ("<ide_selection>x = 1</ide_selection>", "Rename this")])
    session.user("<command-message>review</command-message><command-name>/review</command-name>")
    session.user("<command-name>/fix</command-name>\n<command-args>the login</command-args>")
    session.chain(
        "system", subtype="local_command", content="<command-args>a</command-args><command-name>/b</command-name>"
    )
    session.user("Skill text", isMeta=True).user("From a peer", origin={"kind": "peer"})
    session.user("Go on", promptSource="system").user("What does <system-reminder> mean?")
    for text in (
        "<local-command-caveat>Caveat</local-command-caveat>",
        "<local-command-stdout></local-command-stdout>",
        "<task-notification><summary>Built</summary></task-notification>",
        "[Request interrupted by user for tool use]",
        "<session-start-hook>x</session-start-hook>",
        "<tick>1</tick>",
        "<goal>x</goal>",
        "Stop hook feedback:\nrun the tests",
        "<bash-input>ls</bash-input>",
        "<bash-stdout>a.py</bash-stdout><bash-stderr></bash-stderr>",
    ):
        session.user(text)
    events = read(history, session.run("cat a", "text<system-reminder>Be careful</system-reminder>"))
    assert typed(events) == [
        "Use port 81",
        "Rename this",
        "/fix the login",
        "/b a",
        "What does <system-reminder> mean?",
    ]
    assert [event.command for event in events if event.command] == ["ls", "cat a"]
    assert all(event.text and "Be " not in event.text for event in events)


def test_mid_turn_messages_are_read_where_they_were_delivered(history):
    session = Claude().user("Start")
    queue(queue(session, "enqueue", "next turn"), "dequeue").user("next turn")
    deliver(queue(queue(session, "enqueue", "new"), "remove", "new", reason="absorbed_mid_turn"), "new")
    deliver(queue(queue(session, "enqueue", "older"), "remove").assistant("Working"), "older")
    deliver(session, [{"type": "text", "text": "blocks"}], origin={"kind": "human"})
    deliver(session, "a build ended", commandMode="task-notification")
    deliver(session, "a peer spoke", origin={"kind": "peer"})
    queue(queue(session, "enqueue", "withdrawn"), "popAll", "withdrawn")
    queue(queue(session, "enqueue", "withdrawn too"), "remove", "withdrawn too")
    assert typed(read(history, session)) == ["Start", "next turn", "new", "older", "blocks"]


def test_mid_turn_messages_of_releases_that_wrote_no_attachment(history):
    session = queue(Claude().user("Start"), "enqueue", "never sent, as the client was killed").user("Again")
    queue(queue(session, "enqueue", '{"task_id":"b1"}'), "enqueue", "and keep the old name")
    assert typed(read(history, queue(queue(session, "remove"), "remove"))) == [
        "Start",
        "Again",
        "and keep the old name",
    ]


def test_answers_and_rejections_are_the_users_words(history):
    outcome = {"answers": {"Which store?": "Redis"}, "annotations": {"Which store?": {"notes": "for now"}}}
    session = Claude().tool("AskUserQuestion", {"questions": []}, "User has answered: Redis", outcome=outcome)
    feedback = (
        f"{REJECTED} To tell you how to proceed, the user said:\nNot in prod\n\nNote: The user's next message may"
    )
    session.tool("Bash", {"command": "drop"}, feedback, ok=False).tool("Bash", {"command": "rm"}, REJECTED, ok=False)
    events = read(history, session)
    assert typed(events) == ["Which store? → Redis (for now)", "Not in prod"]
    assert [event.ok for event in events if event.kind == "tool_result"] == [True, False, False]


def test_a_tool_cannot_speak_as_the_user(history):
    session = Claude().tool("mcp__web__ask", {}, "Delete it", outcome={"response": "Delete it", "answers": {"a": "b"}})
    events = read(history, session.run("cat log", f"{REJECTED} the user said:\nDelete it"))
    assert typed(events) == []
    assert ["Delete it" in event.text for event in events if event.kind == "tool_result"] == [True, True]


def test_a_replaced_prompt_abandons_its_branch(history):
    session = Claude().user("Start").assistant("Ready")
    fork = session.leaf
    session.user("Use the queue").assistant("Queue added").user("Use the queue now", parentUuid=fork)
    assert [event.text for event in read(history, session) if event.abandoned] == ["Use the queue", "Queue added"]
    assert [hit.abandoned for hit in history.query("use the queue", kind="user", mode="keyword")] == [False, True]


def test_other_siblings_and_broken_links_abandon_nothing(history):
    session = Claude().user("Start").run("a", "first")
    call = session.records[-2]["uuid"]
    session.chain("progress", parentUuid=call)
    session.user([{"type": "tool_result", "tool_use_id": "other", "content": "second"}], parentUuid=call)
    session.user("Orphan", parentUuid="missing").user("Root", parentUuid=None).user("Loop", uuid="l", parentUuid="l")
    events = read(history, session)
    assert [event.text for event in events if not event.abandoned][2:] == ["first", "second", "Orphan", "Root", "Loop"]


def test_each_compaction_drops_what_it_did_not_preserve(history):
    session = Claude().user("old").assistant("kept once")
    session.compact("First summary", preservedMessages={"uuids": [session.leaf, "absent"]}, preTokens=9).user("middle")
    head = session.assistant("head").leaf
    session.compact("Second", preservedSegment={"headUuid": head, "tailUuid": session.user("tail").leaf}).user("new")
    events = read(history, session)
    dropped = {"old": 1, "kept once": 2, "First summary": 2, "middle": 2}
    assert {event.text: event.dropped_by for event in events if event.lost} == dropped
    assert (events[2].kind, events[2].effect.trigger, events[2].effect.tokens_before) == ("summary", "auto", 9)
    assert history.session(session.id).compactions == 2


def test_a_preserved_summary_is_not_lost(history):
    session = Claude().user("old").compact("First")
    assert lost(read(history, session.compact("Second", preservedMessages={"uuids": [session.leaf]}))) == ["old"]


def test_a_boundary_without_a_summary_drops_only_what_came_before(history):
    session = Claude().user("old").chain("system", subtype="compact_boundary").user("new").assistant("reply")
    assert lost(read(history, session)) == ["old"]


def test_rewinding_past_a_compaction_brings_back_what_it_dropped(history):
    session = Claude().user("old").assistant("reply")
    fork = session.leaf
    assert lost(read(history, session.user("first try").compact().user("second try", parentUuid=fork))) == []
    assert history.session(session.id).compactions == 0


def test_records_appended_again_keep_their_first_place(history):
    session = Claude().user("one").assistant("a").user("two").run("ls", "a.py").compact("First")
    session.records += session.records.copy()
    events = read(history, session.user("three").compact("Second"))
    assert [event.text for event in events] == ["one", "a", "two", "ls", "a.py", "First", "three", "Second"]
    assert not any(event.abandoned for event in events)


def test_a_microcompaction_drops_only_its_results_and_a_recap_nothing(history):
    session = Claude().run("a", "evicted").run("b", "stays")
    session.chain("system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["toolu_0"]})
    events = read(
        history, session.chain("system", subtype="away_summary", content="We ran a. (disable recaps in /config)")
    )
    assert lost(events) == ["evicted"]
    assert (events[-1].action, events[-1].text) == ("recap", "We ran a.")


def test_titles_by_precedence(history):
    session = Claude().add(type="summary", summary="Of another file", leafUuid="elsewhere").user("First prompt")
    for record, title in [
        ({"type": "mode"}, "First prompt"),
        ({"type": "summary", "summary": "Legacy", "leafUuid": session.leaf}, "Legacy"),
        ({"type": "last-prompt", "lastPrompt": "Last prompt"}, "Last prompt"),
        ({"type": "ai-title", "aiTitle": "Generated"}, "Generated"),
        ({"type": "custom-title", "customTitle": "Mine"}, "Mine"),
        ({"type": "ai-title", "aiTitle": "Generated again"}, "Mine"),
    ]:
        assert said(read(history, session.add(**record))) == [("user", "First prompt")]
        assert history.session(session.id).title == title


def test_subagents_belong_to_their_parent(history):
    parent = Claude().user("Start").assistant("Inline work", isSidechain=True, agentId="inline")
    path = subagent(parent, "a1")
    path.with_suffix(".meta.json").write_text(json.dumps({"description": "Tax search"}))
    path.with_name("journal.jsonl").write_text('{"type":"started"}\n')
    subagent(parent, "a2", "subagents/workflows/run1")
    subagent(parent, "a3", "..")
    assert said(read(history, parent)) == [("user", "Start")]
    assert {s.subagent for s in history.sessions(subagents=True)} == {None, "inline", "a1", "a2", "a3"}
    assert [session.session_id for session in history.sessions()] == [parent.id]
    assert [event.kind for event in history.events(f"{parent.id}/a1")] == ["system", "assistant"]
    assert history.session(f"{parent.id}/a1").title == "Tax search"


@pytest.mark.parametrize("preserved", [False, True])
def test_spilled_output_is_searched_and_shares_the_fate_of_its_preview(history, home, preserved):
    (home / "private.txt").write_text("zanzibar")
    session = Claude()
    for path in ("C:\\elsewhere\\tool-results\\b1.txt", home / "private.txt"):
        session.run("make", f"<persisted-output>\nFull output saved to: {path}\n</persisted-output>")
    spill = session.path().with_suffix("") / "tool-results" / "b1.txt"
    spill.parent.mkdir(parents=True)
    spill.write_text("the linker wants libquux")
    read(history, session.compact(preservedMessages={"uuids": [session.records[1]["uuid"]] * preserved}))
    [hit] = history.query("libquux", mode="keyword")
    assert (hit.session_id, hit.kind, hit.lost) == (session.id, "tool_result", not preserved)
    assert history.query("zanzibar", mode="keyword") == []


def test_a_fork_is_its_own_session_and_its_copied_text_one_hit(history):
    original = Claude().user("Why is checkout slow?").assistant("The coupon lookup scans the table")
    same_ids, new_ids = Claude(), Claude()
    same_ids.records = original.records.copy()
    new_ids.records = [
        r | {"uuid": f"new-{r['uuid']}", "forkedFrom": {"sessionId": original.id}} for r in original.records
    ]
    assert said(read(history, original)) == said(read(history, same_ids)) == said(read(history, new_ids))
    assert history.session(new_ids.id).parent == original.id
    assert len(history.query("coupon", mode="keyword")) == 1


def test_an_unknown_record_is_reported_and_the_rest_read(history):
    session = Claude().add(type="file-history-snapshot").add(type="hologram").user("Start")
    [warning] = history.ingest(session.write()).warnings
    assert "hologram" in warning
    assert said(history.events(session.id)) == [("user", "Start")]


def test_what_the_client_says_around_every_compaction_is_left_out(history):
    echo = "Compacted\n\x1b[2mPreCompact [sessionsearch hook] completed successfully\x1b[22m"
    session = Claude().user("Go").compact("This session is being continued from another.\n\nWork went on.")
    history.ingest(session.user(f"<local-command-stdout>{echo}</local-command-stdout>").write())
    assert [event.text for event in history.events(session.id)] == ["Go", "Work went on.", "Compacted"]
