"""The part of a conversation that a recap is made from, by the rules of Codex's `/recap`."""

from collections.abc import Iterable
from itertools import filterfalse, groupby
from typing import NamedTuple

from sessionsearch.model import Event
from sessionsearch.recovery.text import cut_middle, only_goes_on, size

ANSWERED_EXCHANGES = 8
WINDOW_BYTES = 8_192 * 4
OMISSION = "[Earlier exchanges are omitted.]"
SEPARATOR = "\n\n"


class Exchange(NamedTuple):
    request: str
    replies: list[str]
    """Empty while the request is pending."""
    continues: str = ""
    """For the oldest, if no request in the window says more than "go on": the nearest earlier one that does."""

    def fields(self) -> list[tuple[str, str]]:
        if not self.replies:
            return [("Pending user request: ", self.request)]
        return [("User: ", self.request), ("Assistant: ", SEPARATOR.join(self.replies))]


def recent_exchanges(newest_first: Iterable[Event]) -> list[Exchange]:
    """The last eight answered exchanges and any newer request, oldest first. Adjacent messages of one side are one."""
    visible = (e for e in newest_first if e.kind in ("user", "assistant") and e.text.strip() and not e.abandoned)
    exchanges: list[Exchange] = []
    replies: list[str] = []
    turns = ((kind, [e.text.strip() for e in group][::-1]) for kind, group in groupby(visible, lambda e: e.kind))
    for kind, texts in turns:
        if kind == "assistant":
            replies = texts
            continue
        exchanges.append(Exchange(SEPARATOR.join(texts), replies))
        if sum(bool(exchange.replies) for exchange in exchanges) == ANSWERED_EXCHANGES:
            break
    if exchanges and all(only_goes_on(exchange.request) for exchange in exchanges if exchange.replies):
        earlier = (SEPARATOR.join(texts) for kind, texts in turns if kind == "user")
        exchanges[-1] = exchanges[-1]._replace(continues=next(filterfalse(only_goes_on, earlier), ""))
    return exchanges[::-1]


def fit(exchanges: list[Exchange], room: int) -> tuple[list[Exchange], str]:
    """The exchanges that stay within `room` bytes, and their text: the oldest go first, then the middles."""
    kept_always = 1 if not exchanges or exchanges[-1].replies else 2
    notice: list[tuple[str, str]] = []
    while True:
        fields = notice + [field for exchange in exchanges for field in exchange.fields()]
        if size(_joined(fields)) <= room or len(exchanges) <= kept_always:
            break
        exchanges, notice = exchanges[1:], [(OMISSION, "")]
    if size(_joined(fields)) > room:
        room -= size(_joined([(label, "") for label, _ in fields]))
        for number in range(len(notice), len(fields)):
            share = room // (len(fields) - number)
            label, text = fields[number]
            text = cut_middle(text, room - sum(min(size(later), share) for _, later in fields[number + 1 :]))
            fields[number], room = (label, text), room - size(text)
    return exchanges, _joined(fields)


def _joined(fields: list[tuple[str, str]]) -> str:
    return SEPARATOR.join(label + text for label, text in fields)
