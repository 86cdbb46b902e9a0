"""First pass: what the user required or corrected, word for word, less what they later took back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sessionsearch.model import Event
from sessionsearch.recovery import cues
from sessionsearch.recovery.facts import LINE_OVERHEAD, Candidate
from sessionsearch.recovery.history import History
from sessionsearch.recovery.statements import ASIDE, RULE, Statement, is_question, statements
from sessionsearch.recovery.text import BULLET, size, vocabulary

RULE_SHARE = 0.8
"""How much of the room standing rules may claim before anything else is considered."""
WISH_SHARE = 0.08
"""The same for the user's other words, which is what keeps a rule that has no cue."""
WISH = 1.0
"""The least strength for that."""
UNTIL = re.compile(r"\b(?:until|till|hasta|até)\b.*")
CLAUSE_END = re.compile(r"[,;:，]|\b(?:and|then|so|let['’]s|y|e|haz|fa[cç]a)\b")


def standing(events: Sequence[Event]) -> list[Statement]:
    """The user's sentences that still hold, oldest first. One that was repeated stands once, where it was last said."""
    said = list(statements(events))
    repeats = Counter(statement.text.lower() for statement in said)
    latest = {statement.text.lower(): statement for statement in said}
    kept: dict[str, Statement] = {}
    later: dict[str, list[tuple[Statement, str, set[str]]]] = defaultdict(list)
    for lowered, statement in sorted(latest.items(), key=lambda item: (-item[1].position, -item[1].part)):
        subject = _subject(lowered)
        rivals = {r[1]: r for word in subject for r in later[word] if r[0].position > statement.position}.values()
        if not any(_overrules(text, words, lowered, subject) for _, text, words in rivals):
            insists = repeats[lowered] > 1 and len(subject) > 3 and statement.strength > 0
            kept[lowered] = statement._replace(strength=statement.strength + 0.5 * insists)
            for rival, text, words in rivals if statement.strength >= RULE else ():
                if text in kept and _amends(text, words, subject):  # a rule must not be quoted without its exception
                    kept[text] = rival._replace(strength=max(rival.strength, RULE))
        if not is_question(lowered) or lowered.startswith(("can you", "could you")):
            _remember(later, (statement, lowered, subject))
    return [statement for statement in reversed(kept.values()) if statement.strength > ASIDE]


def _remember(later: dict[str, list[tuple[Statement, str, set[str]]]], entry: tuple[Statement, str, set[str]]) -> None:
    """Each word keeps the nearest sentences that hold it, and any that give leave, however far on."""
    for word in entry[2]:
        holders = later[word]
        holders.append(entry)
        if len(holders) > 40:
            holders[:] = [held for held in holders[:20] if _gives_leave(held[1])][:10] + holders[20:]


def lost(history: History, said: Sequence[Statement], room: int) -> Iterator[Candidate]:
    """The user's words that are gone. A paraphrase in the summary does not count as a rule's survival."""
    for_rules, for_wishes = RULE_SHARE * room, WISH_SHARE * room
    taken: Counter[int] = Counter()
    for statement in strongest_first(said):
        if not history.lost[statement.position] or is_question(statement.text) or history.survived(statement.text):
            continue
        cost = size(statement.text) + LINE_OVERHEAD
        if is_essential := statement.strength >= RULE and (cost <= for_rules or for_rules == RULE_SHARE * room):
            for_rules -= cost
        elif is_essential := statement.strength >= WISH and cost <= for_wishes:
            for_wishes -= cost
        recency = 0.3 + statement.position / len(history.events)
        value = 0.03 * (0.1 + statement.strength) * recency * min(cost / 100, 1.5) * 0.9 ** taken[statement.position]
        taken[statement.position] += 1
        if is_essential or statement.strength or statement.is_item or taken[statement.position] < 4:
            yield candidate(statement, value, is_essential=is_essential)


def candidate(statement: Statement, value: float, *, is_essential: bool) -> Candidate:
    text, event, position, part, _, is_item = statement
    text = BULLET * is_item + text
    return Candidate(
        section="user", text=text, event=event, position=position, part=part, value=value, is_essential=is_essential
    )


def strongest_first(said: Sequence[Statement]) -> list[Statement]:
    return sorted(said, key=lambda statement: (-statement.strength, -statement.position, statement.part))


def _gives_leave(lowered: str) -> bool:
    return bool(cues.PERMITS.search(lowered) or cues.CORRECTS.search(lowered))


def _amends(new: str, new_subject: set[str], old_subject: set[str]) -> bool:
    return 2 * len(new_subject & old_subject) >= max(len(new_subject), 1) and _gives_leave(new)


def _subject(lowered: str) -> set[str]:
    """What a sentence is about, without the words that make it an order."""
    lowered = UNTIL.sub("", lowered)
    for cue in (cues.TEMPORARY, cues.NEGATION, cues.REQUIRES, cues.PERMITS, cues.CORRECTS):
        lowered = cue.sub(" ", lowered)
    return vocabulary(lowered)


def _overrules(new: str, new_subject: set[str], old: str, old_subject: set[str]) -> bool:
    """Whether a later sentence lifts or replaces an earlier one. In doubt both stay, and their order decides."""
    common = new_subject & old_subject
    shared = len(common) / len(old_subject)
    if shared < 0.3 or cues.ADDS.search(new):
        return False
    if not cues.PROHIBITS.search(old):
        if cues.PROHIBITS.search(new) and new_subject == old_subject:
            return True
        is_about_it = len(common) >= max(min(2, len(old_subject) - 1), 0.3 * len(new_subject))
        return shared >= 0.5 and is_about_it and bool(cues.CORRECTS.search(new) or cues.RELEASES.search(new))
    if not cues.RELEASES.search(new) and (cues.PROHIBITS.search(new) or cues.EXCEPTS.search(new)):
        return False
    permits = bool(cues.PERMITS.search(new))
    if cues.TEMPORARY.search(old):  # "don't commit yet" ends with any order to commit
        return (permits and (shared >= 0.5 or common == new_subject)) or _orders(new, old)
    if permits:  # leave to push one branch is not leave to push another
        return shared == 1 or (shared >= 0.6 and common == new_subject)
    return new_subject == old_subject and bool(cues.CORRECTS.search(new))


def _orders(new: str, forbidden: str) -> bool:
    """Whether a clause starts with the forbidden verb, and applies it to nothing else."""
    for clause in CLAUSE_END.split(new):
        if _verb(clause) & _verb(forbidden) and not (cues.DESCRIBES.search(clause) or cues.TEMPORARY.search(clause)):
            subject, old_subject = _subject(clause), _subject(forbidden)
            if subject <= old_subject or old_subject <= subject:
                return True
    return False


def _verb(order: str) -> set[str]:
    for cue in (cues.TEMPORARY, cues.NEGATION):
        order = cue.sub(" ", order)
    return vocabulary("".join(order.split()[:1]))
