"""Fit the weights of `search/ranking.py` to labelled questions, and print them. Needs SciPy.

Each line of the labels is a JSON object:

    store      the folder of a store that holds the answer
    question   the text to search for
    session    if given, only this session is searched
    sessions   the sessions that answer it
    keys       verbatim pieces of the answer; may be empty
    weight     how much this question counts

The loss is a softmax over each question's candidates, once for the passages with a key and once for the right sessions.
"""

import argparse
import json
import re
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from sessionsearch.index import ids
from sessionsearch.search import ranking
from sessionsearch.search.engine import Search
from sessionsearch.search.query import Query
from sessionsearch.search.scope import Scope
from sessionsearch.semantics import Semantics
from sessionsearch.store import Store

SHRINKAGE = 0.0007
OVERLAP = 25


def plain(text):
    return " ".join(re.sub("[`*]", "", text).casefold().split())


@cache
def opened(folder):
    store = Store(Path(folder))
    return store.index, Semantics(store).for_query()


def rankings(label, *, hybrid):
    """The candidates' features, with each way of saying which of them are right."""
    index, models = opened(label["store"])
    scope = Scope(index, {"session": label.get("session")})
    passages, features = Search(Query(label["question"]), scope, models if hybrid else None, 10).candidates()
    threads = index.threads_by_id([ids.thread_of(passage.id) for passage in passages])
    wanted = {*label["sessions"], label.get("session")}
    in_session = np.array([threads[ids.thread_of(passage.id)].session_id in wanted for passage in passages], bool)
    texts = [plain(p.event_text[max(0, p.start - OVERLAP) : p.end + OVERLAP]) for p in passages]
    has_key = np.array([any(plain(key) in text for key in label["keys"]) for text in texts], bool)
    for right in (in_session & has_key, in_session):
        if right.any() and not right.all():
            yield features, right, label["weight"]


def fit(cases):
    tables, rights, shares = zip(*cases, strict=True)
    names = [name for name in tables[0] if name not in ranking.FIXED]
    values = np.array([np.concatenate([table[name] for table in tables]) for name in names])
    fixed = np.concatenate([ranking.scores(table, {}) for table in tables])
    right, shares = np.concatenate(rights), np.array(shares) / sum(shares)
    case = np.repeat(np.arange(len(rights)), list(map(len, rights)))

    def loss(weights):
        odds = np.exp(weights @ values + fixed)
        of_all, of_right = np.bincount(case, odds), np.bincount(case, odds * right)
        slope = values @ (odds * ((shares / of_all)[case] - right * (shares / of_right)[case]))
        return shares @ np.log(of_all / of_right) + SHRINKAGE * weights @ weights, slope + 2 * SHRINKAGE * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.round(1).tolist(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    labels = [json.loads(line) for line in parser.parse_args().labels.read_bytes().splitlines()]
    for name, hybrid in (("KEYWORD", False), ("HYBRID", True)):
        weights = fit([case for label in labels for case in rankings(label, hybrid=hybrid)])
        print(name, "=", json.dumps(weights, indent=4))
