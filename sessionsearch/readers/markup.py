"""The XML-like elements that clients put into the user's turn."""


def element(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def is_markup(text: str) -> bool:
    """A human's message can start with a tag too, but goes on in words."""
    return text.lstrip().startswith("<") and text.rstrip().endswith(">")
