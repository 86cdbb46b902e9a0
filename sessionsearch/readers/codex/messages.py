"""Tell what the human said from what Codex put in the user's turn."""

import re
from typing import NamedTuple

from sessionsearch.readers.markup import is_markup
from sessionsearch.readers.records import Record, mapping, objects, string, strings, texts

INJECTED = (
    *(f"<{tag}" for tag in ("environment_context", "user_instructions", "permissions instructions", "skill>")),
    *(f"<{tag}" for tag in ("recommended_plugins", "turn_aborted", "hook_prompt", "image", "/image", "codex_internal")),
)
INJECTED_PROSE = ("# AGENTS.md instructions", "Another language model started")
NOTICES = ("<subagent_notification>", "<user_shell_command>", "<heartbeat>", "<codex_delegation>", "<user_action>")
REQUEST_HEADING = "## My request for Codex:"
DIRECTORY = re.compile(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)")


class Blocks(NamedTuple):
    said: str
    notices: list[str]
    injected: list[str]


def sort_blocks(message: Record) -> Blocks:
    labels = strings(mapping(message, "internal_chat_message_metadata_passthrough"), "content_item_kinds")
    said, notices, injected = [], [], []
    for number, block in enumerate(objects(message, "content") or [{"text": message.get("content")}]):
        text = string(block, "text").strip()
        is_human = labels[number].startswith("user.") if number < len(labels) else not _is_injected(text)
        if text.startswith(NOTICES):
            notices.append(text)
        elif message.get("role") != "user" or not is_human:
            injected.append(text)
        else:
            context, heading, request = text.partition(REQUEST_HEADING)
            said.append(request.strip() if heading else text)
            if heading and not context.startswith("# Context from my IDE"):
                notices.append(context.strip())
    return Blocks("\n\n".join(filter(None, said)), list(filter(None, notices)), injected)


def _is_injected(text: str) -> bool:
    return text.startswith(INJECTED_PROSE) or (text.startswith(INJECTED) and is_markup(text))


def reply(message: Record) -> str:
    return "\n\n".join(texts(message, "content")).strip()


def working_directory(context: str) -> str:
    found = DIRECTORY.search(context) if context.startswith("<environment_context>") else None
    return (found[1] or found[2]) if found else ""


def answers(questions: dict[str, str], output: Record) -> str:
    """The user's answers to `request_user_input`, each after its question. Secret ones are not in `questions`."""
    given = {question: strings(mapping(output, "answers", key), "answers") for key, question in questions.items()}
    return "\n".join(f"{question} → {', '.join(answer)}" for question, answer in given.items() if answer)


def summary(message: str) -> str:
    """A local compaction's summary, without the fixed line before it."""
    return (message.partition("\n")[2] if message.startswith("Another language model started") else message).strip()
