"""Fit the weights in sessionsearch/recovery/findings.py to labelled compactions, and print them.

Each line of LABELS is an object with `file` (a transcript under CORPUS), `session`, `cut` (how many of its lines to
read) and `facts`, each with `keys`: verbatim pieces of something that the compaction lost. Only half A is fitted,
which leaves half B to judge the result.
"""

import json
import re
import tempfile
import zlib
from pathlib import Path

import click
import numpy as np

from sessionsearch import SessionSearch
from sessionsearch.recovery.findings import lost_remarks
from sessionsearch.recovery.history import History

RIDGE = 2.0


def is_in_half_a(case):
    return zlib.crc32(case["file"].encode()) // 2 % 2 == 0


def plain(text):
    return " ".join(re.sub("[`*]", "", text).casefold().split())


def history_of(case, corpus):
    with tempfile.TemporaryDirectory() as scratch, SessionSearch(Path(scratch, "store"), catch_up=False) as store:
        transcript = Path(scratch, case["file"])
        transcript.parent.mkdir(parents=True)
        transcript.write_bytes(b"\n".join((corpus / case["file"]).read_bytes().split(b"\n")[: case["cut"]]) + b"\n")
        store.catch_up([transcript], seconds=600)
        return History.after_compaction([e for e in store.events(case["session"]) if not e.abandoned], None)


def examples(case, history):
    """Each remark's features, and the share of a fact that it holds. A key that many remarks hold counts for less."""
    remarks = lost_remarks(history)
    texts = [plain(remark.point.text) for remark in remarks]
    labels = np.zeros(len(remarks))
    for fact in case["facts"]:
        for key in fact["keys"]:
            holds = np.array([plain(key) in text for text in texts])
            labels += holds / (len(fact["keys"]) * max(holds.sum(), 1)) ** 0.5
    return zip((remark.features for remark in remarks), labels.clip(0, 1), strict=True)


def fit(rows):
    """Ridge logistic regression by Newton's method."""
    names = list(rows[0][0])
    x = np.array([[features[name] for name in names] for features, _ in rows], dtype=float)
    y = np.array([label for _, label in rows])
    penalty = np.diag([0 if name == "base" else RIDGE for name in names])
    weights = np.zeros(len(names))
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * chance * (1 - chance)) @ x + penalty, x.T @ (y - chance) - penalty @ weights)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


@click.command(help=__doc__)
@click.argument("labels", type=click.File(encoding="utf-8"))
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(labels, corpus):
    cases = filter(is_in_half_a, map(json.loads, labels))
    weights = fit([row for case in cases for row in examples(case, history_of(case, corpus))])
    print("WEIGHTS =", json.dumps(weights, indent=4))


if __name__ == "__main__":
    main()
