import pytest
from browsing import browsing, in_event_loop
from stand_ins import needs_scripts, stand_ins
from transcripts import Claude

FINDING = "The export failed because the disk was full."


@pytest.fixture(autouse=True)
def agents(home, monkeypatch):
    return stand_ins(home, monkeypatch)


@pytest.fixture
def session(home, history):
    (folder := home / "my shop; $(x)").mkdir()
    transcript = Claude(cwd=folder.resolve()).user("Why did the export fail?").assistant(FINDING)
    transcript.write(home / ".claude" / "projects" / "shop" / f"{transcript.id}.jsonl")
    history.ingest()
    return transcript


@needs_scripts
@in_event_loop
async def test_reopening_starts_the_sessions_own_agent_in_its_folder(session, history, agents):
    async with browsing() as user:
        await user.press("ctrl+o")
        departure = await user.leaves()
    assert departure(history) == 7
    assert agents() == [session.cwd, "claude", "--resume", session.id]


@needs_scripts
@pytest.mark.parametrize(("missing", "message"), [("bin/claude", "not on the PATH"), ("my shop; $(x)", "gone")])
@in_event_loop
async def test_a_session_that_cannot_be_reopened_keeps_the_browser_open(session, home, missing, message):
    (home / missing).rename(home / "elsewhere")
    async with browsing() as user:
        await user.press("ctrl+o")
        await user.sees(message, "esc quit")


@needs_scripts
@in_event_loop
async def test_handing_over_starts_another_agent_with_the_resume_prompt(session, history, agents):
    async with browsing() as user:
        await user.press("ctrl+f")
        await user.sees("2 Start Codex")
        await user.press("2")
        departure = await user.leaves()
    assert departure(history) == 7
    folder, program, *_, prompt = agents()
    assert (folder, program) == (session.cwd, "codex")
    assert FINDING in prompt


@in_event_loop
async def test_a_passage_and_the_resume_prompt_are_copied(session, history):
    async with browsing('"disk was full"') as user:
        await user.press("ctrl+y")
        await user.sees("Copied the passage")
        assert user.app.clipboard == FINDING
        await user.press("ctrl+f", "end", "enter")
        await user.sees("Copied the resume prompt")
        assert user.app.clipboard == history.resume(session.id).text


@in_event_loop
async def test_a_passage_is_edited_and_kept_as_a_note_of_its_project(session, history):
    async with browsing('"disk was full"') as user:
        await user.press("ctrl+s")
        await user.sees("Keep a note")
        await user.press("backspace", "!", "enter")
        await user.sees("Kept as a note", without=["Keep a note"])
    assert [(note.project, note.text) for note in history.notes(None)] == [(session.cwd, FINDING[:-1] + "!")]


@in_event_loop
async def test_a_refused_note_stays_in_its_editor(history):
    Claude().user("word " * 500).write()
    history.ingest()
    async with browsing() as user:
        await user.press("enter")
        await user.selects("word")
        await user.press("ctrl+s", "enter")
        await user.sees("A note needs", "Keep a note")
    assert history.notes(None) == []


@in_event_loop
async def test_a_note_can_be_read_but_not_reopened(session, history):
    history.add_note("Quotas are in gibibytes.", project=None)
    async with browsing("gibibytes") as user:
        await user.press("enter")
        await user.sees("esc back", "Quotas are in gibibytes.")
        await user.press("ctrl+o")
        await user.sees("This is a note")
