import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, Codex

from sessionsearch import NotFoundError, SessionSearchError

RULE = "Never run migrations against production."
REQUEST = "Now write the refund script."


@pytest.fixture
def session(history):
    session = Claude().user(RULE).edit("billing.py").plan({"Refund customers": "in_progress"})
    for number in range(200):
        session.assistant(f"The failure in `job{number}.py` came from k{number} clashing with m{number} on load.")
    session.compact("The summary. " * 600).user(REQUEST).write()
    Codex(cwd="/work/zoo").user("Why?").assistant("The okapi cache expires hourly.").assistant(
        "Zebras are sharded."
    ).write()
    history.ingest()
    return session


def tiers(prompt):
    return {tier.name: tier.text for tier in prompt.tiers}


def test_tiers_run_from_stable_to_changing(history, session):
    history.add_note("Money is stored in cents.", project="shop")
    prompt = history.resume(session.id, about="okapi cache")
    order = [
        history.resume_prefix(),
        "in cents",
        RULE,
        "The summary.",
        "job199",
        "billing.py",
        "Refund",
        REQUEST,
        "hourly",
    ]
    assert sorted(order, key=prompt.text.index) == order
    assert prompt.text == "".join(tiers(prompt).values())
    assert not re.search(r"\d\d:\d\d|\bago\b", prompt.text)


def test_the_prefix_is_the_same_everywhere_and_can_be_replaced(history, session, cli, home):
    prefix = cli("resume", "--prefix-only").stdout
    assert {history.resume(other.session_id).tiers[0].text for other in history.sessions()} == {prefix}
    (home / "store" / "config.toml").write_bytes(b'\xef\xbb\xbfresume_prefix = "Be brief."\r\n')
    assert cli("resume", session.id).stdout.startswith("<sessionsearch-resume>\nBe brief.\n")


def test_the_budget_holds_and_the_subject_changes_only_the_last_tier(history, session):
    @given(st.integers(600, 9000))
    def check(budget):
        plain, okapi, job = (
            history.resume(session.id, budget=budget, about=about) for about in (None, "okapi", "job failure")
        )
        assert max(len(prompt.text.encode()) for prompt in (plain, okapi, job)) <= 3 * budget
        assert plain.tiers[:4] == okapi.tiers[:4] == job.tiers[:4]
        assert RULE in plain.text
        assert REQUEST in plain.text
        assert "Left out for length" in plain.text

    check()
    assert "okapi" not in history.resume(session.id, budget=700, about="job failure").text
    with pytest.raises(SessionSearchError, match="too small"):
        history.resume(session.id, budget=50)


def test_a_new_note_only_extends_the_prefix(history, session):
    history.add_note("Money is stored in cents.", project="shop")
    before = tiers(history.resume(session.id))["notes"]
    history.add_note("Answer in Spanish.", project=None)
    history.add_note("Feed the okapi.", project="zoo")
    assert tiers(history.resume(session.id))["notes"].removeprefix(before).endswith(": Answer in Spanish.\n")
    assert tiers(history.resume(session.id))["notes"].startswith(before)


def test_of_too_many_notes_the_newest_stay(history, session):
    for number in range(10):
        history.add_note(f"Decision {number}: {'so it is. ' * 20}", project="shop")
    prompt = history.resume(session.id, budget=800)
    assert ("Decision 0" in prompt.text, "Decision 9" in prompt.text) == (False, True)
    assert re.search(r"Left out for length: \d notes", prompt.text)


def test_rules_reach_the_twentieth_session_without_nesting_and_bind_no_other(history):
    current = Claude(start="2026-07-01").user(f"{RULE} Don't commit yet.").assistant("Understood.")
    for number in range(2, 21):
        history.catch_up([current.write()], seconds=60)
        prompt = history.resume(current.id).text
        assert ("Don't commit yet." in prompt) == (number <= 10)
        current = (
            (Claude, Codex)[number % 2](start=f"2026-07-{number:02}").user(prompt).assistant(f"Step {number} is done.")
        )
        if number == 10:
            current.user("Go ahead and commit.").assistant("Committed.")
    stranger = Claude(start="2026-08-01").user("Something else.").assistant("Sure.")
    history.catch_up([current.write(), stranger.write()], seconds=60)
    prompt = history.resume(current.id).text
    assert prompt.count(RULE) == prompt.count("You are taking over") == 1
    assert RULE not in history.resume(stranger.id).text
    assert len(history.query("migrations production", mode="keyword")) == 1


def test_request_fragments_put_breakpoints_after_stable_blocks(history, session, cli):
    history.add_note("Money is stored in cents.", project="shop")
    text = history.resume(session.id, about="okapi").text
    anthropic, openai = (
        json.loads(cli("resume", session.id, "--about", "okapi", "--format", name).stdout)
        for name in ("anthropic", "openai")
    )
    for blocks, mark, value in (
        (anthropic["system"] + anthropic["messages"][0]["content"], "cache_control", {"type": "ephemeral"}),
        ([b for item in openai["input"] for b in item["content"]], "prompt_cache_breakpoint", {"mode": "explicit"}),
    ):
        assert "".join(block["text"] for block in blocks) == text
        assert [block[mark] for block in blocks if mark in block] == [value] * 3
        assert mark in blocks[0]
        assert mark not in blocks[-1]


def test_the_prefix_alone_is_a_valid_fragment(cli):
    assert json.loads(cli("resume", "--prefix-only", "--format", "anthropic").stdout)["messages"] == []
    assert len(json.loads(cli("resume", "--prefix-only", "--format", "openai", "--json").stdout)["input"]) == 1


def test_a_bare_go_on_comes_with_the_request_that_it_continues(history):
    session = Claude().user("Move the invoices to the new schema.").assistant("Shall I start?").user("yes")
    history.catch_up([session.write()], seconds=60)
    state = tiers(history.resume(session.id))["state"]
    assert state.index("> Move the invoices to the new schema.") < state.index("> yes")


def test_passages_do_not_repeat_the_prompt(history, session):
    assert history.resume(session.id, about="migrations production").text.count(RULE) == 1


def test_the_prompt_can_go_to_a_file(history, session, cli, home):
    assert cli("resume", session.id[:8], "-o", "resume-prompt.md").stdout == ""
    assert (home / "resume-prompt.md").read_text(encoding="utf-8") == history.resume(session.id).text


def test_notes_are_listed_found_kept_by_a_rebuild_and_removed(history, session, cli):
    note = json.loads(cli("note", "add", "Narwhals", "are", "cached.", "--project", "shop", "--json").stdout)
    cli("note", "add", "--global", "Answer in Spanish.")
    day = note["created"][:10]
    listed = cli("note", "list", "--project", "shop", "--markdown").stdout
    assert listed == f"## Decisions\n\n- {day}: Narwhals are cached.\n- {day}: Answer in Spanish.\n"
    cli("note", "add", "--global", "--project", "shop", "Which?", status=2)
    assert "Narwhals" not in cli("note", "list", "--project", "zoo").stdout
    cli("ingest", "--rebuild")
    assert "Narwhals are cached." in cli("query", "narwhal", "--project", "shop").stdout
    (hit,) = json.loads(cli("query", "narwhal", "--kind", "note", "--mode", "keyword", "--json").stdout)["hits"]
    assert "Narwhals" in cli("show", hit["ref"]).stdout
    cli("note", "remove", note["id"][:5])
    cli("query", "narwhal", "--mode", "keyword", status=1)
    with pytest.raises(NotFoundError):
        history.remove_note(note["id"])


@pytest.mark.parametrize(("text", "project"), [(" ", "."), ("x" * 3000, "."), ("fine", "no-such-project")])
def test_a_bad_note_is_refused(history, text, project):
    with pytest.raises(SessionSearchError):
        history.add_note(text, project=project)
    assert history.notes(None) == []
