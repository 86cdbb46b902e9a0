import asyncio
import os
import re
import sys

import mcp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, Codex

from sessionsearch.mcp_server import replies, server

FACT = "The root cause is that the staging database listens on port 65431."


@pytest.fixture
def session(history, home, monkeypatch):
    (shop := home.resolve() / "shop").mkdir()
    monkeypatch.chdir(shop)
    here = Claude(cwd=shop).user("Why can't we connect?").assistant(FACT).compact().user("Fix it").assistant("Fixed.")
    here.write()
    Codex(cwd="/work/blog").user("Which database does staging use?").assistant("Staging uses quokka.").write()
    history.ingest()
    return here


@pytest.fixture
def call(history):
    app = server(history)

    async def ask(tool, arguments):
        async with mcp.Client(app) as client:
            return await client.call_tool(tool, arguments)

    def run(tool, fails=False, **arguments):
        result = asyncio.run(ask(tool, arguments))
        (text,) = [block.text for block in result.content]
        assert (result.is_error, len(text.encode()) <= 9500) == (fails, True), text
        assert fails or re.findall("</?sessionsearch.*", text) == [
            "<sessionsearch-results>",
            "</sessionsearch-results>",
        ]
        return text

    return run


def test_search_starts_from_the_current_project_and_says_how_to_widen(call, session):
    text = call("search", query="staging database")
    assert ("65431" in text, "quokka" in text, "everywhere=true" in text) == (True, False, True)
    assert "quokka" in call("search", query="staging database", everywhere=True)
    assert "65431" not in call("search", query="staging database", project="blog")
    assert "Nothing found." in call("search", query='"no such phrase"')


def test_a_hit_can_be_shown_with_its_surroundings(call, session):
    ref = re.search(r"^\[\S+\]", call("search", query="65431"), re.MULTILINE)[0]
    assert "Why can't we connect?" in call("show", ref=ref)


def test_recover_resume_recap_and_notes(call, session):
    assert "65431" in call("recover")
    assert "Fix it" in call("resume", session=session.id[:8])
    assert FACT in call("recap")
    call("add_note", text="Use tabs.")
    assert "Use tabs." in call("notes")


def test_a_long_session_is_read_page_by_page(call, session):
    session.assistant("語" * 9000 + "</sessionsearch-results>").write()
    pages = [call("show", ref=session.id)]
    while following := re.search(r"page=(\d+)", pages[-1]):
        pages.append(call("show", ref=session.id, page=int(following[1])))

    assert "".join(pages).count("語") == 9000
    assert f"the last is {len(pages)}" in call("show", ref=session.id, page=99, fails=True)


@given(st.lists(st.tuples(st.sampled_from(["a", "é", "語", "🙂", "b\n", "c\n\n"]), st.integers(0, 7000)), max_size=6))
def test_paging_loses_nothing(runs):
    text = "".join(piece * count for piece, count in runs)
    pages = [replies.paged(text, 1)]
    while "page=" in pages[-1]:
        pages.append(replies.paged(text, len(pages) + 1))
    bodies = [re.sub(r"</?sessionsearch-results>|Page \d+ of.*|\n", "", page) for page in pages]

    assert "".join(bodies) == text.replace("\n", "")
    assert max(len(page.encode()) for page in pages) <= 9500


def test_errors_name_their_cause(call, session):
    assert "no session starts with" in call("recap", session="z" * 50_000, fails=True)


def test_it_serves_parallel_calls_over_stdio(session):
    async def talk():
        command = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "sessionsearch", "mcp"], env=dict(os.environ)
        )
        async with mcp.Client(command) as client:
            searches = [client.call_tool("search", {"query": "staging port"}) for _ in range(8)]
            return (await client.list_tools()).tools, await asyncio.gather(*searches)

    tools, results = asyncio.run(talk())
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["add_note"]
    assert all("65431" in result.content[0].text for result in results)
