import random

import pytest
from browsing import browsing, in_event_loop
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, Codex

from sessionsearch.model import KINDS, Event
from sessionsearch.tui.entries import entry
from sessionsearch.tui.places import Focus
from sessionsearch.tui.text import pattern_of

MARKUP = "[bold]a[/] [/oops] [@click=app.quit]b <div>c</div> :smile: $x"


@in_event_loop
async def test_markdown_and_diffs_are_rendered_and_output_is_folded(history):
    transcript = Claude().user("Go.").assistant("## Plan\n\nUse **care**:\n\n```python\nprint(1)\n```")
    change = {"file_path": "/work/shop/a.py", "old_string": "same\nold", "new_string": "same\nnew"}
    transcript.tool("Edit", change, "Done").run("seq 20", "\n".join(f"row {n}" for n in range(20))).write()
    history.ingest()
    async with browsing(size=(80, 50)) as user:
        await user.press("enter")
        await user.sees("esc back", "Use care:", "│ print(1)", "│  same", "│ -old", "│ +new", "18 more lines")
        assert not any(text in user.screen for text in ("##", "```", "old_string", "row 19"))
        await user.press("enter")
        await user.sees("row 19", without=["more lines"])


@in_event_loop
async def test_a_hit_deep_in_long_output_is_in_sight(history):
    lines = [f"ordinary line {n}" for n in range(5000)]
    lines[4000] = "the quokka escaped"
    Claude().user("Look.").run("cat log", "\n".join(lines)).write()
    history.ingest()
    async with browsing("quokka") as user:
        await user.until(lambda: user.highlighted == "quokka quokka")


@in_event_loop
async def test_a_long_session_is_read_from_end_to_end(history):
    transcript = Codex()
    for number in range(200):
        transcript.user(f"Request {number}.").assistant(f"Reply {number}.")
    transcript.write()
    history.ingest()
    async with browsing() as user:
        await user.press("enter")
        await user.selects("Reply 199.")
        for key, expected in [
            ("left", "Request 199."),
            ("left", "Request 198."),
            ("up", "Reply 197."),
            ("home", "Request 0."),
            ("right", "Request 1."),
            ("down", "Reply 1."),
            ("end", "Reply 199."),
        ]:
            await user.press(key)
            await user.selects(expected)


@in_event_loop
async def test_moving_down_passes_every_line_of_a_tall_message(history):
    Claude().user("\n".join(f"line {n}." for n in range(40))).assistant("The end.").write()
    history.ingest()
    async with browsing() as user:
        await user.press("enter")
        await user.selects("The end.")
        await user.press("home")
        seen = user.screen
        while "The end." not in user.selected:
            await user.press("down")
            seen += user.screen
        assert all(f"line {n}." in seen for n in range(40))


@in_event_loop
async def test_transcript_text_is_never_markup_on_any_screen(history):
    transcript = Claude(cwd="/work/[red]x[", branch="[/b]").user(MARKUP)
    transcript.assistant(f"It failed because {MARKUP}").compact(MARKUP).write()
    history.ingest()
    async with browsing(size=(200, 30)) as user:
        await user.sees("[red]x[ · [/b]", f"because {MARKUP}")
        await user.press("tab")
        await user.sees("Kept: summary", f"because {MARKUP}")
        await user.press("ctrl+s")
        await user.sees("Keep a note for [red]x[")
        await user.press("escape", "enter")
        await user.sees("unfold", f"because {MARKUP}")


@in_event_loop
async def test_wide_characters_keep_the_frames_straight(history):
    Claude(cwd="/work/商店").user("数据库迁移失败了🙂" * 30).assistant("因为连接超时。" * 30).write()
    history.ingest()
    async with browsing("连接超时") as user:
        await user.until(lambda: "连接超时" in user.highlighted)
        await user.sees("Assistant")
        assert {strip.cell_length for strip in user.strips} == {80}
        assert all(strip.text[-1] in "│╮╯" for strip in user.strips[2:-1])


@pytest.mark.parametrize("seed", range(2))
@in_event_loop
async def test_no_keys_at_any_size_break_it(history, seed):
    Claude().user("One.").run("ls", "").assistant("It broke because of two.").compact().user("Three.").write()
    history.ingest()
    history.add_note("One note.", project=None)
    keys = "up down left right pageup pagedown home end enter tab o backspace ctrl+r ctrl+t ctrl+y shift+up".split()
    chance = random.Random(seed)
    async with browsing() as user:
        for _ in range(6):
            await user.pilot.resize_terminal(chance.choice([8, 40, 130]), chance.choice([3, 9, 40]))
            await user.press(*chance.choices(keys, k=6))
        await user.pilot.resize_terminal(80, 24)
        await user.sees("^y copy")


PIECES = [
    "# ",
    "- ",
    "> ",
    "```\n",
    "```sh\n",
    "|a|b|\n|-|-|\n",
    "**",
    "\n",
    "\t",
    "漢字",
    "word ",
    "[a](b)",
    "<i>",
    "x" * 90,
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    st.sampled_from(KINDS),
    st.sampled_from(["", "run", "edit"]),
    st.integers(30, 90),
    st.sampled_from([None, Focus(0, 5, pattern_of(["word", "漢字"]))]),
)
def test_every_line_of_an_entry_fits(text, kind, action, width, focus):
    block = entry(Event(kind=kind, text=text, action=action, lost=True), width, focus=focus)
    assert all(line.cell_len <= width and not set("\n\t") & set(line.plain) for line in block.lines)
    assert block.focus < max(len(block.lines), 1)
