import threading
import time

import pytest
from browsing import browsing, in_event_loop
from transcripts import Claude, Codex

from sessionsearch import SessionSearch

WIDE = (140, 40)


@pytest.fixture
def sessions(history):
    billing = Claude(start="2026-07-03T09:00").user("Fix the invoices. Never touch the ledger table.")
    billing.assistant("The invoices were wrong because the gateway rounds down.").compact("First summary.")
    billing.user("Now the refunds.").assistant("Refunds failed because the token had expired.")
    billing.compact("Second summary.").user("Carry on.").assistant("The refund script is ready for review.").write()
    Codex(start="2026-07-02T09:00").user("Speed up the gateway.").assistant("Pooling halved the latency.").write()
    Claude(cwd="/work/blog").user("Write about the gateway.").assistant("The draft is saved as a post.").write()
    history.ingest()


@in_event_loop
async def test_it_opens_on_recent_sessions_with_recaps_and_keys(sessions):
    async with browsing() as user:
        await user.sees("3 sessions", "Pooling halved the latency.", "✂ 2", "Recap", "^r everything", "esc quit")
        assert user.screen.index("Fix the invoices") < user.screen.index("Speed up") < user.screen.index("Write about")


@in_event_loop
async def test_an_unfinished_word_is_found_highlighted_and_previewed(sessions):
    async with browsing(size=WIDE) as user:
        await user.press(*"laten")
        await user.until(lambda: user.highlighted == "latency latency")
        await user.sees("User", "Speed up the gateway.")
        await user.press("ctrl+u")
        await user.sees("3 sessions")


@in_event_loop
async def test_typing_never_waits_and_enter_takes_the_newest_results(sessions, monkeypatch):
    release, asked, query = threading.Event(), [], SessionSearch.query

    def held(self, text, **options):
        asked.append(text)
        release.wait(30)
        return query(self, text, **options)

    monkeypatch.setattr(SessionSearch, "query", held)
    async with browsing() as user:
        await user.sees("3 sessions")
        await user.press(*"draft", "enter")
        await user.sees("❯ draft", "3 sessions")
        release.set()
        await user.sees("esc back", "The draft is saved")
    assert "dra" not in asked


@in_event_loop
async def test_later_hits_are_added_below_the_first(history):
    for number in range(15):
        Claude().user(f"Deploy service {number}.").write()
    history.ingest()
    async with browsing("deploy") as user:
        await user.sees("15 passages")
        await user.selects(history.query("deploy", prefix=True)[0].text)


@in_event_loop
async def test_one_key_narrows_to_the_selected_project_then_session(sessions):
    async with browsing() as user:
        await user.sees("3 sessions")
        await user.press("down", "ctrl+r")
        await user.sees("^r  shop", "2 sessions")
        await user.press("ctrl+r")
        await user.sees("^r  session", "1 session ", "Speed up", without=["Fix the invoices"])
        await user.press("ctrl+r")
        await user.sees("^r everything", "3 sessions")
        await user.selects("Speed up")


@pytest.mark.parametrize(
    ("keys", "kept", "gone"),
    [
        (["ctrl+g", "ctrl+g"], "Speed up the gateway", "rounds down"),
        (["ctrl+t"], "Write about the gateway", "rounds down"),
        (["ctrl+l"], "rounds down", "Speed up"),
    ],
)
@in_event_loop
async def test_filters(sessions, keys, kept, gone):
    async with browsing("gateway", WIDE) as user:
        await user.sees(kept, gone)
        await user.press(*keys)
        await user.sees(kept, without=[gone])


@pytest.mark.parametrize("size", [(80, 24), WIDE])
@in_event_loop
async def test_each_compaction_shows_its_summary_and_facts_that_lead_to_their_source(sessions, size):
    async with browsing(size=size) as user:
        await user.sees("3 sessions")
        await user.press("tab")
        await user.sees("summary 2 of 2", "Second summary.", "token had expired")
        await user.press("left")
        await user.sees("summary 1 of 2", "First summary.", "rounds down", without=["token had expired"])
        await user.press("down")
        await user.selects("rounds down")
        await user.press("enter")
        await user.until(lambda: "the gateway rounds down" in user.highlighted)
        await user.selects("✂ lost")
        await user.press("escape")
        await user.sees("summary 1 of 2")


@in_event_loop
async def test_the_source_of_a_silent_edit_is_its_call(history):
    transcript = Claude().user("Go.")
    transcript.tool("Edit", {"file_path": "/work/shop/cart.py", "old_string": "a", "new_string": "b"}).compact().write()
    history.ingest()
    async with browsing() as user:
        await user.press("tab")
        await user.sees("cart.py", "Lost: ")
        while "cart.py" not in user.selected:
            await user.press("down")
        await user.press("enter")
        await user.selects("Edit cart.py")


@in_event_loop
async def test_a_hit_opens_the_compaction_that_followed_it(sessions):
    async with browsing('"rounds down"') as user:
        await user.press("tab")
        await user.sees("summary 1 of 2")


@pytest.mark.parametrize(
    ("compacts", "expected"), [(True, ["no readable summary", "Lost: "]), (False, ["not been compacted", "At stake"])]
)
@in_event_loop
async def test_the_compaction_view_without_a_summary(history, compacts, expected):
    transcript = Codex().user("Why is it slow?").assistant("It was slow because the index on `orders` was missing.")
    (transcript.compact() if compacts else transcript).write()
    history.ingest()
    async with browsing() as user:
        await user.press("tab")
        await user.sees(*expected, "index on orders was missing")


@in_event_loop
async def test_an_empty_store_says_what_to_do_and_fills_as_it_is_ingested(history):
    async with browsing() as user:
        await user.sees("The store is empty")
        await user.press("enter", "tab", "down", "pagedown", "ctrl+r", "ctrl+g", "ctrl+o", "ctrl+f", "ctrl+y", "ctrl+s")
        Claude().user("A late arrival.").write()
        history.ingest()
        await user.sees("1 session ", "A late arrival.")


@in_event_loop
async def test_it_searches_while_another_process_holds_the_write_lock(sessions, history):
    Claude().user("Not yet indexed.").write()
    with history._store.archive.writing(), history._store.index.writing():
        async with browsing("pooling") as user:
            await user.sees("halved the latency")


@in_event_loop
async def test_a_long_rebuild_is_shown_and_does_not_hold_up_quitting(sessions, monkeypatch):
    def endless(store, roots, seconds, progress):
        while True:
            progress("Indexing", 1, 4)
            time.sleep(0.01)

    monkeypatch.setattr("sessionsearch.ingest.pipeline.catch_up", endless)
    async with browsing() as user:
        await user.sees("Indexing… 25%")


@in_event_loop
async def test_a_refused_query_is_explained_in_place(sessions):
    async with browsing("x" * 10_001) as user:
        await user.sees("the limit is 10,000")


@in_event_loop
async def test_a_bad_option_ends_the_command(sessions):
    async with browsing(agent="nobody") as user:
        assert "is not an agent" in str(await user.leaves())


def test_it_needs_a_terminal(cli):
    assert "needs a terminal" in cli("browse", status=2).stderr
