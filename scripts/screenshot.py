"""Draw docs/browse.svg from the demo's sessions: a search above, and a compaction below."""

import asyncio
import io
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from sessionsearch import SessionSearch
from sessionsearch.sample import write_sample
from sessionsearch.tui.app import Browser

TARGET = Path(__file__).parent.parent / "docs" / "browse.svg"
WIDTH = 120
COLOURS = "1e222a e06c75 98c379 e5c07b 61afef c678dd 56b6c2 dcdfe4 5c6370"
BLACK, *OTHERS, GREY = (tuple(bytes.fromhex(colour)) for colour in COLOURS.split())
THEME = TerminalTheme(BLACK, OTHERS[-1], [BLACK, *OTHERS], [GREY, *OTHERS])


async def draw(console: Console, home: Path, text: str, keys: list[str], height: int) -> None:
    async with Browser(text, home=home).run_test(size=(WIDTH, height)) as pilot:
        await pilot.pause(1)
        await pilot.press(*keys)
        await pilot.pause(1)
        console.print(pilot.app.screen._compositor.render_update(full=True))  # as `export_screenshot` does


def main() -> None:
    console = Console(width=WIDTH, file=io.StringIO(), force_terminal=True, color_system="truecolor", record=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "store")
        with SessionSearch(home) as history:
            history.ingest(write_sample(Path(folder, "transcripts")))
        asyncio.run(draw(console, home, "retry", [], 22))
        console.print("\n")
        asyncio.run(draw(console, home, "", ["tab"], 24))
    svg = console.export_svg(title=Browser.TITLE, theme=THEME, unique_id="browse")
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.S)  # it would fetch a font
    svg = svg.replace("Fira Code, monospace", "Menlo, Consolas, 'DejaVu Sans Mono', monospace")
    TARGET.write_text(re.sub(r"(?m)^\s*\n", "", svg), encoding="utf-8", newline="\n")
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
