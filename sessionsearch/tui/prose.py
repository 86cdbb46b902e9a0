"""Markdown and code as styled lines."""

import re
from itertools import cycle
from typing import ClassVar

from markdown_it import MarkdownIt
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.text import Text

from sessionsearch.tui.text import console, indented, wrapped

LONGEST_STYLED = 20_000
"""Longer text stays plain, because parsers can take quadratic time."""
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable(["image", "reference"])
INLINE = re.compile(r"`([^`]+)`|(?<!\S)\*\*(?=[\w`])([^*]+)\*\*")
TOKEN_STYLES = {"Comment": "dim", "Keyword": "blue", "Name.Function": "bold", "Literal": "cyan"}
CODE_THEME = ANSISyntaxTheme({tuple(token.split(".")): Style.parse(style) for token, style in TOKEN_STYLES.items()})
DIFF_STYLES = (("+++", "bold"), ("---", "bold"), ("***", "dim"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


def code(source: str, language: str) -> Text:
    if language in ("diff", "patch"):
        return Text("\n").join(
            Text(line, next((style for start, style in DIFF_STYLES if line.startswith(start)), ""))
            for line in source.split("\n")
        )
    if not language or len(source) > LONGEST_STYLED:
        return Text(source)
    styled = Syntax("", language, theme=CODE_THEME).highlight(source)
    styled.rstrip()
    return Text(styled.plain, spans=styled.spans)


class CodeBlock(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        source = code(self.text.plain.rstrip(), "" if self.lexer_name == "text" else self.lexer_name)
        yield from indented(wrapped(source, options.max_width - 2), Text("│ ", "dim"))


class Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class Prose(markdown.Markdown):
    """Rich's Markdown, changed so that it hides nothing: tags, links' targets and line breaks all stay."""

    elements: ClassVar = markdown.Markdown.elements | {
        "fence": CodeBlock,
        "code_block": CodeBlock,
        "heading_open": Heading,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = PARSER.parse(text)
        for token in self.parsed:
            for child in token.children or ():
                if child.type == "softbreak":
                    child.type = "hardbreak"


def inline(text: str) -> Text:
    """A quotation, whose emphasis and code may have been cut anywhere. Marks that have no partner stay."""
    styles = cycle(("", "cyan", "bold"))
    return Text.assemble(*((part, style) for part, style in zip(INLINE.split(text), styles, strict=False) if part))


def prose(text: str, width: int) -> list[Text]:
    if len(text) > LONGEST_STYLED:
        return wrapped(Text(text), width)
    rendered = console.render_lines(Prose(text), console.options.update(width=width, overflow="fold"), pad=False)
    lines = [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in rendered]
    filled = [number for number, line in enumerate(lines) if line.plain.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else wrapped(Text(text), width)
