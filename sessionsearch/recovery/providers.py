"""A resume prompt as a fragment of an API request, with cache breakpoints after the stable tiers."""

from typing import Any

from sessionsearch.recovery.resume import ResumePrompt


def for_anthropic(prompt: ResumePrompt) -> dict[str, Any]:
    """`system` and `messages` for the Messages API."""
    system, *content = _blocks(prompt, "text", {"cache_control": {"type": "ephemeral"}})
    return {"system": [system], "messages": _user_message(content)}


def for_openai(prompt: ResumePrompt) -> dict[str, Any]:
    """`input` and `prompt_cache_key` for the Responses API."""
    developer, *content = _blocks(prompt, "input_text", {"prompt_cache_breakpoint": {"mode": "explicit"}})
    return {
        "input": [{"role": "developer", "content": [developer]}, *_user_message(content)],
        "prompt_cache_key": f"sessionsearch-{prompt.prefix_sha256[:16]}",
    }


def _user_message(content: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Neither API takes an empty message."""
    return [{"role": "user", "content": content}] if content else []


def _blocks(prompt: ResumePrompt, kind: str, breakpoint: dict[str, Any]) -> list[dict[str, Any]]:
    """Three breakpoints, which leaves the caller one. Caches match whole blocks, so each note has its own."""
    instructions, notes, history, state, passages = (tier.text for tier in prompt.tiers)
    blocks: list[dict[str, Any]] = []
    for texts in ([instructions], notes.splitlines(keepends=True), [history, state]):
        blocks += [{"type": kind, "text": text} for text in texts if text]
        if blocks:
            blocks[-1] |= breakpoint
    return blocks + [{"type": kind, "text": passages}] * bool(passages)
