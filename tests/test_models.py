import json
import os
import socket
import sys

import pytest
from transcripts import Claude

from sessionsearch import SessionSearch, SessionSearchError

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAYMENT = "Customers were charged twice because the payment gateway resent its webhook."
THEME = "The dark theme keeps the orange brand colour."


@pytest.fixture
def sessions():
    for text in (PAYMENT, THEME, "The importer now reads spreadsheets.", "All tests pass on Windows."):
        Claude().assistant(text).write()


@pytest.fixture
def extra():
    if not os.environ.get("CI"):
        pytest.importorskip("sentence_transformers", reason="needs the extra `models`")


def test_without_the_model_the_archive_and_keywords_work_and_one_line_says_so(sessions, cli, home, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(home / "empty"))
        (line,) = cli("ingest").stderr.splitlines()
    assert "could not be fetched" in line
    done = cli("query", "webhook", "--json")
    assert json.loads(done.stdout)["hits"][0]["text"] == PAYMENT
    assert len(done.stderr.splitlines()) == 1
    cli("query", "webhook", "--mode", "semantic", status=2)


def test_the_default_path_needs_neither_torch_nor_the_network(sessions, history, cli):
    history.ingest()
    imports = cli("query", "billing", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "numpy" in imports
    assert not [name for name in ("torch", "onnxruntime", "huggingface_hub", "httpx") if name in imports]


def test_a_multilingual_model_finds_across_languages_and_outlasts_a_rebuild(extra, sessions, history, warnings):
    history.ingest()
    assert history.ingest(model=MULTILINGUAL).vectors == 4
    history.ingest(rebuild=True)
    assert history.status().model == MULTILINGUAL
    for mode in ("hybrid", "semantic"):
        assert history.query("为什么客户被重复扣款", mode=mode)[0].text == PAYMENT
        assert history.query("modo oscuro y color naranja", mode=mode)[0].text == THEME
    assert history.ingest(model="default").vectors == 4
    assert history.query("duplicate billing", mode="semantic")[0].text == PAYMENT
    assert warnings == []


def test_a_model_can_be_a_folder(extra, sessions, home):
    from sentence_transformers import SentenceTransformer

    from sessionsearch.settings import cache_folder

    SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", cache_folder=str(cache_folder() / "hub")).save("mine")
    with SessionSearch() as history:
        history.ingest(model="mine")
        assert history.status().model == str((home / "mine").resolve())
        assert history.query("duplicate billing")[0].text == PAYMENT


def test_reranking_reads_the_whole_question(extra, history):
    answer = "We chose Postgres since it handles concurrent writers."
    Claude().assistant("Which database did we pick, and why did we pick that database?").assistant(answer).write()
    history.ingest()
    plain, reranked = (history.query("reason for choosing Postgres", rerank=flag) for flag in (False, True))
    assert reranked[0].text == answer
    assert reranked[0].score > plain[0].score


def test_without_the_extra_the_remedy_is_named_and_the_model_stays(sessions, history, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SessionSearchError, match=r"sessionsearch\[models\]"):
        history.ingest(model=MULTILINGUAL)
    assert history.status().model == "default"
    with pytest.raises(SessionSearchError, match=r"sessionsearch\[models\]"):
        history.query("billing", rerank=True)


def test_a_chosen_model_that_cannot_be_loaded_is_an_error_after_archiving(sessions, cli, home):
    (home / "empty").mkdir()
    (home / ".claude/projects/junk.jsonl").write_text("junk")
    assert "not archived" in cli("ingest", "--model", "empty", status=2).stderr
    with SessionSearch(catch_up=False) as history:
        assert (history.status().sessions, history.status().model) == (4, "default")
