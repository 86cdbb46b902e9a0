"""Run recover, resume and recap on every session in the store, and check that each keeps its promises."""

import sys
from collections import Counter
from contextlib import suppress

from sessionsearch import NotFoundError, SessionSearch

SUBJECTS = ("why the tests fail", "database migration")


def broken_promises(store, session_id, largest):
    sizes = {"recover bytes": (len(store.recover(session_id).text.encode()), 9500)}
    for budget in (1000, 8000):
        first, second = (store.resume(session_id, budget=budget, about=subject) for subject in SUBJECTS)
        sizes[f"resume tokens, of {budget}"] = max(first.tokens, second.tokens), budget
        if first.tiers[:4] != second.tiers[:4]:
            yield "--about changed an earlier tier"
    with suppress(NotFoundError):
        recap = store.recap(session_id)
        sizes["recap words"] = len(recap.summary.split()), 80
        sizes["recap characters"] = len(recap.summary), 700
        sizes["next action characters"] = len(recap.next_action or ""), 200
        sizes["recap line characters"] = len(recap.line), 400
    for name, (size, limit) in sizes.items():
        largest[name] = max(largest[name], size)
        if size > limit:
            yield f"{name}: {size} is over {limit}"


def main():
    largest, prefixes, faults, raw, brief = Counter(), set(), [], 0, 0
    with SessionSearch(catch_up=False) as store:
        sessions = store.sessions()
        for session in sessions:
            faults += [
                f"{session.session_id}: {fault}" for fault in broken_promises(store, session.session_id, largest)
            ]
            prefixes.add(store.resume(session.session_id, budget=1000).prefix_sha256)
            raw += store.raw_size(session)
            brief += len(store.transcript(session.session_id, brief=True).encode())
    print(f"{len(sessions)} sessions, {len(prefixes)} distinct prefix, {len(faults)} faults", *faults, sep="\n")
    print(*(f"Most {name}: {size}" for name, size in largest.items()), sep="\n")
    print(f"show --brief: {brief:,} of {raw:,} bytes, {1 - brief / raw:.1%} less")
    return bool(faults) or len(prefixes) != 1


if __name__ == "__main__":
    sys.exit(main())
