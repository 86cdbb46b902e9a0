"""What every reader must do, in each form in which its agent keeps sessions."""

import json
import random
from pathlib import Path

import other_agents as other
import pytest
from transcripts import Claude, Codex

from sessionsearch.readers import READERS

FORMS = {
    Claude: "claude",
    Codex: "codex",
    other.Gemini: "gemini",
    other.GeminiDocument: "gemini",
    other.OpenCode: "opencode",
    other.OpenCode2: "opencode",
    other.OpenCodeExport: "opencode",
    other.OpenCodeFolders: "opencode",
    other.Pi: "pi",
    other.Copilot: "copilot",
    other.Cursor: "cursor",
    other.Qwen: "qwen",
}
IN_STORAGE = (other.OpenCode, other.OpenCode2, other.OpenCodeFolders)
FILES = [form for form in FORMS if form not in IN_STORAGE]
LINES = [form for form in FILES if form not in (other.GeminiDocument, other.OpenCodeExport)]
NEWER = [form for form in FORMS if form not in (Claude, Codex)]
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def each(forms=FORMS, *, able_to="user"):
    return pytest.mark.parametrize("form", [form for form in forms if hasattr(form, able_to)])


def conversation(form, **options):
    session = form(**options).user("Why do the invoices round wrongly?").thinking("Floats, perhaps.")
    session.run("pytest -k ledger", "1 failed: penny missing", ok=False).edit("ledger.py")
    return session.run("pytest -k totals", "4 passed").assistant("The culprit was banker's truncation. 直りました")


def said(history, session, **where):
    events = history.events(session.id, kinds=["user", "assistant"])
    return [event.text for event in events if all(getattr(event, name) == value for name, value in where.items())]


def test_every_reader_is_covered():
    assert set(FORMS.values()) == set(READERS)


@each(form for form in FORMS if form is not other.OpenCodeExport)
def test_sessions_are_discovered_and_nothing_else_is_archived(history, form):
    session = conversation(form)
    folder = READERS[FORMS[form]].home()
    for place in (session.write().parent, folder):
        (place / "auth.json").write_text('{\n  "id": "me",\n  "token": "private"\n}')
        (place / "settings.json").write_text('{"sessionId": "last", "type": "user", "cwd": "/"}')
    report = history.ingest()
    assert (report.files, report.unreadable, report.warnings) == (1, [], [])
    later = form(cwd="/work/garden").user("Prune the roses")
    later.write()
    history.catch_up(seconds=30)
    assert {(found.agent, found.session_id) for found in history.sessions()} == {
        (FORMS[form], session.id),
        (FORMS[form], later.id),
    }


@each()
def test_a_conversation_reads_the_same_from_every_agent(history, form):
    session = conversation(form)
    history.ingest(session.write())
    events = history.events(session.id)
    assert [
        (event.kind, event.command or tuple(Path(file).name for file in event.files) or event.text)
        for event in events
        if event.kind != "tool_result"
    ] == [
        ("user", "Why do the invoices round wrongly?"),
        ("thinking", "Floats, perhaps."),
        ("tool_call", "pytest -k ledger"),
        ("tool_call", ("ledger.py",)),
        ("tool_call", "pytest -k totals"),
        ("assistant", "The culprit was banker's truncation. 直りました"),
    ]
    calls = {event.call: event.action for event in events if event.kind == "tool_call"}
    assert list(calls.values()) == ["run", "edit", "run"]
    outcomes = [(event.call, event.ok) for event in events if event.kind == "tool_result"]
    assert outcomes == ([] if form is other.Cursor else list(zip(calls, [False, True, True], strict=True)))
    assert all(event.timestamp.startswith("2026-07-01T09:00") for event in events)
    assert not any(event.lost or event.abandoned for event in events)
    for words, kind in (("invoices", "user"), ("culprit", "assistant"), ("totals", "tool_call")):
        hit = history.query(words, mode="keyword")[0]
        assert (hit.agent, hit.session_id, hit.kind) == (FORMS[form], session.id, kind)


@each()
def test_a_session_can_be_reopened_resumed_and_recapped(history, form):
    session = conversation(form)
    history.ingest(session.write())
    found = history.session(session.id)
    assert found.title == "Why do the invoices round wrongly?"
    assert session.id in history.reopen_command(found)[-1]
    assert "banker's truncation" in history.resume(session.id).text
    assert "invoices" in history.recap(session.id).summary


@each(able_to="plan")
def test_plans_have_steps(history, form):
    session = form().user("Plan it").plan({"Measure": "completed", "Cut": "pending"})
    history.ingest(session.write())
    (plan,) = [event for event in history.events(session.id) if event.action == "plan"]
    assert [(step.text, step.status) for step in plan.steps] == [("Measure", "completed"), ("Cut", "pending")]


@each(able_to="compact")
def test_recovery_brings_back_what_a_compaction_dropped(history, form):
    diagnosis = "The root cause is that the ledger rounds each line, because totals are floats."
    session = form().user("Fix the totals").assistant(diagnosis)
    history.ingest(session.write())
    history.ingest(session.compact("Totals are being fixed.").user("Go on").assistant("Done").write())
    assert diagnosis in said(history, session, lost=True)
    assert said(history, session, lost=False)[-2:] == ["Go on", "Done"]
    assert history.session(session.id).compactions == 1
    assert "rounds each line" in history.recover(session.id).text


@each(NEWER, able_to="compact")
def test_the_tail_that_a_compaction_keeps_is_not_lost_or_repeated(history, form):
    session = form().user("One").assistant("Two").user("Three").assistant("Four")
    history.ingest(session.write())
    history.ingest(session.compact(keep=2).user("Five").write())
    assert said(history, session, lost=True) == ["One", "Two"]
    assert said(history, session, lost=False) == ["Three", "Four", "Five"]
    assert not said(history, session, abandoned=True)


@each(able_to="undo")
def test_an_undone_turn_is_marked_and_still_found(history, form):
    session = form().user("One").assistant("Two").user("Try marzipan").assistant("Four")
    history.ingest(session.write())
    history.ingest(session.undo().user("Five").assistant("Six").write())
    for rebuild in (False, True):
        history.ingest(rebuild=rebuild)
        assert said(history, session, abandoned=True) == ["Try marzipan", "Four"]
        assert said(history, session, abandoned=False) == ["One", "Two", "Five", "Six"]
    assert history.query("marzipan", mode="keyword")[0].abandoned


@each()
def test_reading_step_by_step_equals_reading_at_once(history, form):
    session, choose = form(), random.Random(1).choice
    steps = [name for name in ("user", "assistant", "thinking", "run", "edit", "compact") if hasattr(form, name)]
    for number in range(25):
        getattr(session, choose(steps) if number else "user")(f"step{number}")
        history.catch_up([session.write()], seconds=30)
    stepwise = history.events(session.id)
    assert history.ingest(session.path()).events == 0
    with type(history)(Path("fresh")) as fresh:
        fresh.catch_up([session.path()], seconds=30)
        at_once = fresh.events(session.id)
    if form is other.GeminiDocument:  # it no longer has what was compacted
        assert {event.ref for event in at_once} <= {event.ref for event in stepwise}
    else:
        assert at_once == stepwise
    history.ingest(rebuild=True)
    assert history.events(session.id) == stepwise


@each(LINES)
def test_a_line_can_arrive_in_halves(history, form):
    session = conversation(form)
    path, data = session.write(), session.data()
    path.write_bytes(data[: data.index("直".encode()) + 1])
    history.ingest(path)
    assert history.ingest(session.write()).bad_lines == 0
    assert said(history, session)[1:] == ["The culprit was banker's truncation. 直りました"]


@each(FILES)
def test_a_file_saved_by_an_editor_reads_and_restores(history, form, tmp_path):
    session = conversation(form)
    saved = b"\xef\xbb\xbf" + session.data().replace(b"\n", b"\r\n\r\n")
    path = tmp_path / f"{session.id}.txt"
    path.write_bytes(saved)
    report = history.ingest(path)
    assert (report.unreadable, report.warnings) == ([], [])
    assert history.session(session.id).agent == FORMS[form]
    assert len(said(history, session)) == 2
    assert [file.read_bytes() for file in history.restore(session.id, to=tmp_path / "out")] == [saved]


@each()
def test_secrets_are_masked(history, form, home):
    session = form().user(f"Use {SECRET}").run(f"login {SECRET}", SECRET).assistant(f"Used {SECRET}")
    if hasattr(form, "compact"):
        session.compact(f"It is {SECRET}")
    history.ingest(session.write())
    assert history.events(session.id)
    assert SECRET not in repr((history.events(session.id), history.sessions()))


def damaged(value):
    """Copies of a JSON value in which one part is missing or of another type."""
    yield from (None, 7, "text", [None], {"type": []})
    if isinstance(value, dict):
        for name, inner in value.items():
            yield {key: kept for key, kept in value.items() if key != name}
            yield from (value | {name: changed} for changed in damaged(inner))
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            yield from ([*value[:number], changed, *value[number + 1 :]] for changed in damaged(inner))


@each(FILES)
def test_any_field_may_be_missing_or_of_another_type(history, form):
    session = conversation(form)
    for step, argument in (("plan", {"Cut": "pending"}), ("compact", "Summary")):
        getattr(session, step, str)(argument)
    changed = [c for record in json.loads(json.dumps(session.records)) for c in damaged(record) if isinstance(c, dict)]
    session.records += changed
    if form is other.GeminiDocument:
        session.messages |= dict(enumerate(changed))
    history.catch_up([session.user("Still readable").write()], seconds=30)
    assert "Still readable" in said(history, session)
