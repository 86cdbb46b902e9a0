"""Results as text for a model, in pages that no client cuts."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sessionsearch import markdown, marker
from sessionsearch.errors import SessionSearchError
from sessionsearch.model import Hit, Session
from sessionsearch.wording import project_name

if TYPE_CHECKING:
    from sessionsearch.search.excerpt import Excerpt

PAGE_BYTES = 9000
"""With the element around it and the footer, a page stays under `marker.MOST_BYTES`."""
NEIGHBOUR_CHARACTERS = 600
AROUND_PASSAGE = 2000
OWN_TAG_LINE = re.compile(rf"^</?{marker.TAG}-[^>\n]*>\n?", re.MULTILINE)


def paged(text: str, page: int, footer: str = "") -> str:
    pages = list(_pages(marker.defused(text).encode())) or [""]
    if page > len(pages):
        raise SessionSearchError(f"there is no page {page}: the last is {len(pages)}")
    more = f"Page {page} of {len(pages)}. For more, repeat the call with page={page + 1}." if page < len(pages) else ""
    return marker.wrap("results", "\n\n".join(filter(None, (pages[page - 1].strip("\n"), more, footer))))


def _pages(data: bytes) -> Iterator[str]:
    """Cut between paragraphs, else between lines, else between characters."""
    start = 0
    while start < len(data):
        end = start + PAGE_BYTES
        if end < len(data):
            breaks = (data.rfind(mark, start + PAGE_BYTES // 2, end) for mark in (b"\n\n", b"\n"))
            end = next((found + 1 for found in breaks if found >= 0), end)
        page = data[start:end].decode(errors="ignore")
        start += len(page.encode())
        yield page


def without_tags(block: str) -> str:
    """The inside of text that was made for a prompt."""
    return OWN_TAG_LINE.sub("", block)


def render_hits(hits: Sequence[Hit]) -> str:
    blocks = []
    for hit in hits:
        facts = (
            hit.kind.replace("_", " "),
            (hit.timestamp or "")[:10],
            project_name(hit.project),
            hit.session_id and f"{hit.agent} session {hit.session_id}",
            hit.lost and "lost to compaction",
            hit.abandoned and "rolled back",
        )
        blocks.append(f"[{hit.ref}] {' · '.join(fact for fact in facts if fact)}\n{markdown.quoted(hit.text)}")
    return "\n\n".join(blocks)


def render_session(session: Session) -> str:
    return f"{session.agent} session {session.session_id} in {project_name(session.project)}: {session.title}"


def render_excerpt(excerpt: "Excerpt", *, full: bool) -> str:
    blocks = [render_session(excerpt.session)] if excerpt.session.session_id else []
    for event in (*excerpt.before, excerpt.event, *excerpt.after):
        if event is not excerpt.event:
            text = markdown.part(event.text, 0, NEIGHBOUR_CHARACTERS)
        elif full:
            text = event.text
        else:
            text = markdown.part(event.text, excerpt.start - AROUND_PASSAGE, excerpt.end + AROUND_PASSAGE)
        blocks.append(f"[{event.ref}] {markdown.label(event)}\n{markdown.quoted(text)}")
    return "\n\n".join(blocks)
