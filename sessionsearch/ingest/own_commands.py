"""Tell whether a shell script runs sessionsearch to repeat the archive, or only mentions it."""

import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from typing import Literal

from sessionsearch import marker

Work = set[Literal["ours", "other"]]

QUOTING_COMMANDS = frozenset("query show recover resume recap list note handover".split())
OWN_FILE = re.compile(r"handovers[/\\]\w+[/\\]resume-prompt\.md")
SCAFFOLDING = ("cd", "echo", "true")
LAUNCHER = re.compile(
    r"time|timeout|env|command|exec|eval|nice|nohup|sudo|xargs|watch|ssh|docker|podman|uvx?|pipx|poetry|conda|pixi"
    r"|py|python[\d.]*|(?:ba|da|z|k|fi)?sh|pwsh|powershell|cmd|wsl"
)
"""Programs whose arguments are a command, or a script."""
PREAMBLE = re.compile(r"\w+=|(?:if|then|elif|else|while|until|do|[!{])$")
HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?['"]?(\w+)['"]?([^\n]*)(?s:.*?)(?:\n\t*\1$|\Z)""", re.MULTILINE)
TOKEN = re.compile(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|>&\d|[^\s;&|()`])+|\|\||[;&|()`\n]""", re.DOTALL)
STATEMENT_ENDS = frozenset(("||", *";&()`\n"))
SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")


def work_of(script: str) -> Work:
    """Whose work it does. Commands that only frame others do none, and those in a pipeline with ours are part of it."""
    work: Work = set()
    for pipeline in _pipelines(script):
        stages = [_command_work(words) for words in pipeline]
        work.update(*([stage for stage in stages if "ours" in stage] or stages))
    return work


def mentions_us(script: str) -> bool:
    """A quick test that spares most scripts `work_of`."""
    return marker.TAG in script or bool(OWN_FILE.search(script))


def _pipelines(script: str) -> Iterator[list[list[str]]]:
    """The words of each command, still quoted."""
    pipeline: list[list[str]] = [[]]
    for token in TOKEN.findall(HERE_DOCUMENT.sub(r"\2", script).replace("\\\n", " ")):
        if token in STATEMENT_ENDS:
            yield pipeline
            pipeline = [[]]
        elif token == "|":
            pipeline.append([])
        else:
            pipeline[-1].append(token)
    yield pipeline


def _command_work(quoted: list[str]) -> Work:
    substituted = (script for word in quoted if not word.startswith("'") for script in SUBSTITUTION.findall(word))
    work: Work = set().union(*map(work_of, substituted))
    if not (words := [_unquoted(word) for word in dropwhile(PREAMBLE.match, quoted)]):
        return work
    is_launcher = LAUNCHER.fullmatch(_program(words[0]))
    starts = pairwise(words if is_launcher else words[:2])
    if any(_program(first) == marker.TAG and second in QUOTING_COMMANDS for first, second in starts):
        return work | {"ours"}
    if is_launcher and (scripts := [word for word in set(words).difference(quoted) if " " in word]):
        return work.union(*map(work_of, filter(mentions_us, scripts))) or {"other"}
    if any(map(OWN_FILE.search, words)):
        return work | {"ours"}
    is_framing = words[0] in SCAFFOLDING and not any(re.match(r"[^'\"]*>(?!&)", word) for word in quoted)
    return work if is_framing else work | {"other"}


def _unquoted(word: str) -> str:
    return word[1:-1].replace(r"\"", '"') if word[0] == word[-1] and word[0] in "'\"" else word


def _program(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
