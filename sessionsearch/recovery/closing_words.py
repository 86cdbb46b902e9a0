"""The assistant's closing words, cut down to a few sentences of running prose."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from msgspec import Struct

from sessionsearch.recovery import cues
from sessionsearch.recovery.points import is_filler, lines
from sessionsearch.recovery.text import (
    BULLET,
    COLONS,
    FULL_STOPS,
    clipped,
    count_words,
    joined,
    vocabulary,
    without_links,
    wording,
)

SENTENCE_WORDS = 36
ENOUGH_WORDS = 15


class Rank(IntEnum):
    """What a returning reader needs first."""

    VERDICT = 0
    CAVEAT = 1
    FRAME = 2
    """The rest of the first paragraph, and the last one, which is where results and what was committed stand."""
    TOPIC = 3
    ITEM = 4
    DETAIL = 5
    LEAD = 6
    """Said only with what it introduces."""


class Said(Struct, eq=False):
    text: str
    rank: Rank
    needs: "Said | None" = None
    is_item: bool = False


def closing_words(replies: Sequence[str]) -> list[Said]:
    """The sentences of the last reply. If that says little, those of the replies before it come first."""
    report: list[Said] = []
    for reply in replies[:-7:-1]:
        report = [s for s in _sentences(reply[:8000]) if not (report and cues.ASKS.search(s.text))] + report
        if sum(count_words(said.text) for said in _last_sayings(report)) >= ENOUGH_WORDS:
            break
    if not report and replies:  # it had only got as far as saying what it would do
        return [Said(clipped(joined(said), SENTENCE_WORDS), Rank.VERDICT) for *_, said in lines(replies[-1])][:1]
    return report


def condensed(report: Sequence[Said], fits: Callable[[str, bool], bool]) -> str:
    """The sentences that matter most, in their own order. `fits` judges a draft, told if its newest part is vital."""
    chosen: set[Said] = set()
    latest = _last_sayings(report)
    for said in sorted(latest, key=lambda said: said.rank):
        wanted, needed = {said}, said.needs
        while needed:
            wanted, needed = wanted | {needed}, needed.needs
        if any(other not in latest and not other.text.endswith(COLONS) for other in wanted):
            continue
        draft = _as_prose([other for other in report if other in chosen | wanted])
        if said.rank < Rank.LEAD and fits(draft, said.rank <= Rank.CAVEAT):
            chosen |= wanted
    return _as_prose([said for said in report if said in chosen])


def _last_sayings(report: Sequence[Said]) -> list[Said]:
    """Each sentence where it was last said. One that depends on another says something else after a different one."""
    latest = {(wording(s.text), wording(s.needs.text) if s.needs else ""): s for s in report}
    return sorted(latest.values(), key=report.index)


def _sentences(reply: str) -> list[Said]:
    found: list[Said] = []
    outline = [line for line in lines(without_links(reply)) if line[0] != "code" and " | " not in line[2][0]]
    lead = None
    for number, (form, depth, sentences) in enumerate(outline[:60]):
        is_frame = form == "prose" and number in (0, len(outline) - 1)
        needs = lead if form == "item" or (lead and lead is found[-1] and _is_caveat(lead.text)) else None
        first = None
        for text in (text.removeprefix(BULLET) for text in sentences if not is_filler(text, form)):
            rank = Rank.FRAME if is_frame else Rank.DETAIL if first or depth > 2 else Rank.TOPIC + (form == "item")
            if first and (form == "item" or cues.LEANS_BACK.match(text.lower())):
                needs = found[-1]
            is_open = _is_caveat(text) or bool(not first and needs and _is_caveat(needs.text))
            if form == "heading" or (text.endswith(COLONS) and (not is_frame or _only_introduces(text))):
                rank, is_open = Rank.LEAD, False
            found.append(Said(clipped(text, SENTENCE_WORDS), Rank.CAVEAT if is_open else Rank(rank), needs))
            found[-1].is_item = form == "item" and not first
            first, needs = first or found[-1], None
        if form != "item":
            lead = found[-1] if first and found[-1].text.endswith(COLONS) else None
    if verdict := next((said for said in found if said.rank < Rank.LEAD), None):
        verdict.rank = Rank.VERDICT
    return found


def _is_caveat(text: str) -> bool:
    return bool(cues.CAVEATS.search(text.lower()))


def _only_introduces(text: str) -> bool:
    return len(vocabulary(text)) < 4 or bool(cues.INTRODUCES.search(text.lower()))


def _as_prose(chosen: Sequence[Said]) -> str:
    """A list runs on from its lead, with semicolons."""
    pieces = []
    for said, following in zip(chosen, [*chosen[1:], None], strict=False):
        text = said.text.rstrip(",;")
        if text.endswith(COLONS):
            text = text if following and following.needs is said else text[:-1] + "."
        elif said.is_item and following and following.is_item:
            text = text.rstrip(".") + ";"
        elif not text.rstrip('"”)」』）').endswith((*FULL_STOPS, "…")):
            text += "."
        pieces.append(text)
    return joined(pieces)
