"""Tell what the human said from what Claude Code put in the user's turn."""

import re
from typing import NamedTuple

from sessionsearch.readers.records import Record, mapping, string

INJECTED = ("system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics")
CONTROL = ("<session-start-hook>", "<user-prompt-submit-hook>", "<tick>", "<goal>", "Caveat: The messages below")
NOTICES = ("[Request interrupted by user", "Stop hook feedback:", "<teammate-message", "<local-command-std")
REJECTION = ("The user doesn't want to proceed", "The user doesn't want to take this action")
SUMMARY_PREAMBLE = "This session is being continued"
HOOK_ECHO = re.compile(r"(?m)^.{0,9}(?:Pre|Post)Compact \[.*\] completed successfully.{0,9}$")
TAGS = re.compile(r"</?(?:local-command-std(?:out|err)|bash-std(?:out|err)|tool_use_error|persisted-output)>")


class Stripped(NamedTuple):
    text: str
    injected: list[str]


def strip_injected(text: str, tags: tuple[str, ...] = INJECTED) -> Stripped:
    """Take out the elements that the client added."""
    injected = []
    for tag in tags:
        if f"<{tag}>" not in text:
            continue
        first, *parts = text.split(f"<{tag}>")
        kept = [first]
        for part in parts:
            inside, closed, after = part.partition(f"</{tag}>")
            injected.append(inside)
            kept.append(after if closed else f"<{tag}>{part}")
        text = "".join(kept)
    return Stripped(text.strip(), injected)


def bare_summary(text: str) -> str:
    """Without the paragraph that opens every one."""
    opening, _, rest = (text := strip_injected(text).text).partition("\n\n")
    return rest.strip() if rest and opening.startswith(SUMMARY_PREAMBLE) and "\n" not in opening else text


def element(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def untagged(text: str) -> str:
    return TAGS.sub("", text).strip() if "<" in text else text


def is_from_human(record: Record) -> bool:
    origin = string(mapping(record, "origin"), "kind")
    return origin == "human" if origin else string(record, "promptSource") != "system" and not record.get("isMeta")


def rejection_feedback(result: str) -> str:
    """What the user typed when refusing a tool call."""
    return result.partition("the user said:")[2].partition("Note: The user's next message")[0].strip()


def answers(outcome: Record) -> str:
    """The user's answers to `AskUserQuestion`, each after its question."""
    lines = []
    for question, answer in mapping(outcome, "answers").items():
        notes = string(mapping(outcome, "annotations", question), "notes")
        chosen = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
        lines.append(f"{question} → {chosen}" + (f" ({notes})" if notes else ""))
    return "\n".join(filter(None, [*lines, string(outcome, "response")]))
