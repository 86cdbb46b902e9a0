"""The line that names a screen's keys."""

from rich.text import Text
from textual.widget import Widget

NAMES = {"enter": "↵", "escape": "esc", "left": "←→"}
SHARED = ("ctrl+o", "ctrl+f", "ctrl+y", "ctrl+s", "escape")
"""These follow a screen's own keys, on a second line if need be."""


def hint(key: str, meaning: Text | str) -> Text:
    return Text.assemble((NAMES.get(key, key.replace("ctrl+", "^")), "bold blue"), " ", meaning)


class Keys(Widget):
    ALLOW_SELECT = False

    def render(self) -> Text:
        bindings = {key: active.binding for key, active in self.screen.active_bindings.items() if active.binding.show}
        own, shared = (
            Text("  ").join(hint(key, Text(bindings[key].description, "dim")) for key in keys if key in bindings)
            for keys in (sorted(bindings.keys() - set(SHARED)), SHARED)
        )
        return Text.assemble(own, "  " if own.cell_len + shared.cell_len + 4 <= self.app.size.width else "\n", shared)
