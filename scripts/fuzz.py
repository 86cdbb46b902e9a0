"""Feed damaged transcripts to every reader and odd text to `query`, and report whatever is not handled.

    python scripts/fuzz.py [--seconds 60] [--seed 0] [--only readers|queries] [PATH...]

The transcripts in PATH are the samples to mutate; without any, the demo's. A reader that has no sample is named.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from sessionsearch import SessionSearch
from sessionsearch.errors import QueryTooLongError
from sessionsearch.readers import READERS
from sessionsearch.readers.records import decode
from sessionsearch.sample import write_sample
from sessionsearch.search.engine import Mode
from sessionsearch.store import Store

LARGEST_SAMPLE = 4 << 20
RECORDS = 40
FILES_PER_STORE = 30
ODD_VALUES = [
    *(None, True, False, 0, -1, 1, 2**63, -(2**63), 10**30, 1.5, 1e308, float("nan")),
    *("", " ", "\0", "\ud800", "\x1b[2J", "../../x", "/", "C:\\", "a" * 5000, "{", "[]", '{"a": [1]}', "<command-"),
    *("0001-01-01T00:00:00+14:00", "9999-99-99T99:99:99.999Z", "9999-12-31T23:59:59-14:00"),
    *([], [None], [[]], [{}], ["a", 1], {}, {"": None}, {"type": []}, {"text": {}}),
]
QUERY_PIECES = [
    *'"""\'*^:()[]{}-+.,;%_\\/?$#@~|&<>=`\0\n\t    \u0301\u200b\u2028\ud800ßİﬁ配置🙂',
    *"AND OR NOT NEAR( text: rowid: the loadConfigFile src/main.py C++ yesterday 2026-02-30 99999999999w".split(),
]

Samples = dict[str, list[tuple[str, list[Any]]]]
"""For each agent, the location and records of some files."""


def load_samples(store: Store) -> Samples:
    samples = defaultdict(list)
    for version in store.archive.versions("size <= ?", LARGEST_SAMPLE):
        data = store.archive.open(version).read()
        if records := list(filter(None, [decode(data)])) or list(filter(None, map(decode, data.split(b"\n")))):
            samples[version.key.agent].append((version.key.location, records))
    return samples


def slots(value: Any) -> Iterator[tuple[Any, Any]]:
    """Every place in a JSON value, as its container and key."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def mutated(records: list[Any], chance: random.Random) -> bytes:
    start = chance.randrange(len(records))
    records = json.loads(json.dumps(records[:2] + records[max(start, 2) : start + RECORDS]))
    places = list(slots(records))
    for container, key in chance.choices(places, k=chance.choice([1, 5, 1 + len(places) // 10])):
        other, other_key = chance.choice(places)
        with suppress(KeyError):  # an earlier mutation removed it
            choices = [chance.choice(ODD_VALUES), other[other_key], [container[key]], json.dumps(container[key])]
            container[key] = json.loads(json.dumps(chance.choices(choices, [6, 2, 1, 1])[0]))
            if isinstance(container, dict) and chance.random() < 0.15:
                del container[key]
    data = bytearray("".join(json.dumps(record) + "\n" for record in records).encode())
    if chance.random() < 0.1:
        place = chance.randrange(len(data))
        data[place : place + chance.randrange(50)] = chance.randbytes(chance.randrange(5))
    return bytes(data)


def fuzz_readers(samples: Samples, folder: Path, chance: random.Random) -> Counter[str]:
    """Ingest some mutated files in two appends, and read all of it back."""
    agents = chance.choices(sorted(samples), k=FILES_PER_STORE)
    files = {}
    for agent in agents:
        location, records = chance.choice(samples[agent])
        files[folder / "in" / agent / location] = mutated(records, chance)
    with SessionSearch(folder / "store", catch_up=False) as history:
        for share in (chance.random(), 1):
            for path, data in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data[: int(len(data) * share)])
            history.catch_up([folder / "in"], seconds=600)
        for session in history.sessions(subagents=True):
            name = f"{session.session_id}/{session.subagent or ''}"
            assert "\x1b" not in history.transcript(name), f"an escape in the transcript of {name}"
            if session.compactions:
                history.recover(name)
        assert not history.verify().damaged
    return Counter(agents)


def fuzz_query(history: SessionSearch, words: list[str], chance: random.Random) -> Counter[str]:
    text = "".join(chance.choice(chance.choice([QUERY_PIECES, words])) for _ in range(chance.choice([1, 3, 9, 300])))
    try:
        with suppress(QueryTooLongError):
            for hit in history.query(text, mode=chance.choice(get_args(Mode))):
                assert all(0 <= start < end <= len(hit.text) for start, end in hit.highlights)
    except Exception as error:
        error.add_note(f"the query: {text!a}")
        raise
    return Counter(["queries"])


def main(scratch: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="for each of readers and queries")
    parser.add_argument("--seed", type=int, default=0, help="of the first round; a failure names its own")
    parser.add_argument("--only", choices=["readers", "queries"])
    options = parser.parse_args()
    history = SessionSearch(scratch / "samples", catch_up=False)
    history.ingest(*options.paths or [write_sample(scratch / "demo")])
    samples = load_samples(Store(history.home))
    if missing := READERS.keys() - samples.keys():
        print("No sample for:", ", ".join(sorted(missing)))
    words = [f"{word} " for session in history.sessions() for word in session.title.split()]
    targets = {
        "readers": lambda chance: fuzz_readers(samples, scratch / "round", chance),
        "queries": lambda chance: fuzz_query(history, words, chance),
    }
    done: Counter[str] = Counter()
    failures = set()
    for name in [options.only] if options.only else targets:
        seed, deadline = options.seed, time.monotonic() + options.seconds
        while time.monotonic() < deadline:
            try:
                done += targets[name](random.Random(seed))
            except Exception as error:
                if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in failures:
                    failures.add(place)
                    print(f"--only {name} --seed {seed}:", *traceback.format_exception(error, limit=-4), sep="\n")
            shutil.rmtree(scratch / "round", ignore_errors=True)
            seed += 1
    print(f"{len(failures)} distinct failures in", ", ".join(f"{count:,} {name}" for name, count in done.items()))
    return bool(failures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sys.exit(main(Path(folder)))
