"""Files as they really come read like clean ones, and those past a limit are archived without harm."""

import base64
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard
from reading import said
from transcripts import Claude, Codex
from workloads import busy_claude, busy_codex, contents, rewrite

from sessionsearch import SessionSearch

VARIANTS = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\r\n"),
    "bom and blank line": lambda data: b"\xef\xbb\xbf\r\n" + data,
    "no last newline": bytes.rstrip,
    "nuls after a crash": lambda data: data.replace(b"\n", b"\n\0\0\0\0", 3),
    "escaped": lambda data: data.replace("é".encode(), b"\\u00e9"),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("build", [busy_claude, busy_codex])
def test_a_variant_reads_like_the_clean_file(history, home, build, variant):
    session = build()
    history.ingest(session.write())
    path = rewrite(home / "saved.txt", VARIANTS[variant](session.data()))
    with SessionSearch(home / "other") as other:
        assert other.ingest(path).warnings == []
        assert contents(other) == contents(history)
        assert other.restore(to=home / "out")[0].read_bytes() == path.read_bytes()


@pytest.mark.parametrize("build", [Claude, Codex])
@pytest.mark.parametrize(
    ("raw", "text"),
    [("\u2028".encode(), "\u2028"), (b"\\ud83d", "?"), (b"\\u0000", ""), (b"\0", ""), (b"\xff", "\ufffd")],
)
def test_odd_characters_spoil_nothing_around_them(history, build, raw, text):
    session = build().user("before ODD after")
    assert history.ingest(rewrite(session.path(), session.data().replace(b"ODD", raw))).bad_lines == 0
    assert said(history.events(session.id)) == [("user", f"before {text} after")]
    assert len(history.query("after", mode="keyword")) == 1


@pytest.fixture
def ingest(cli):
    """Ingest a file in a process that has 900 MB, and return the report."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a limit on memory")
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (900 << 20, 900 << 20))

    def run(path, data):
        cli("ingest", Claude().user("Prepare the model").write())
        report = json.loads(cli("ingest", rewrite(path, data), "--json", preexec_fn=limit).stdout)
        assert report["new_bytes"] == len(data)
        return report

    return run


@pytest.mark.parametrize("place", ["image", "output"])
def test_a_50_mb_line_of_base64(ingest, history, place):
    encoded = base64.b64encode(random.Random(1).randbytes(37_500_000)).decode()
    session = Claude().run("screenshot", encoded if place == "output" else [{"source": {"data": encoded}}])
    assert ingest(session.path(), session.user("What is wrong here?").data())["bad_lines"] == 0
    assert len(history.query("wrong", mode="keyword")) == 1


@pytest.mark.parametrize(
    "value",
    [
        lambda: b'"' + b"a" * (65 << 20) + b'"',
        lambda: b"[" * 99_999 + b"]" * 99_999,
        lambda: b"[" + b"[]," * 20_000_000 + b"0]",
    ],
    ids=["long", "deep", "wide"],
)
def test_a_line_past_a_limit_is_passed_over(ingest, value):
    session = Claude().user("before").user("VALUE").user("after")
    report = ingest(session.path(), session.data().replace(b'"VALUE"', value()))
    assert (report["events"], report["bad_lines"]) == (2, 1)


def test_a_compressed_file_is_read_only_as_far_as_the_limit(ingest):
    session = Codex().user("before")
    bomb = zstandard.compress(session.data()) + zstandard.compress(b"a" * (16 << 20)) * 100
    report = ingest(session.path().with_suffix(".jsonl.zst"), bomb)
    assert report["events"] == 1
    assert "expands to over" in report["warnings"][0]


def test_a_damaged_compressed_file_gives_what_it_has(history):
    session = Codex().user("before")
    report = history.ingest(
        rewrite(session.path().with_suffix(".jsonl.zst"), zstandard.compress(session.data()) + b"junk" * 9)
    )
    assert report.events == 1
    assert "cannot be decompressed" in report.warnings[0]


def test_a_lone_accent_is_a_valid_query(history):
    history.ingest(Claude().user("Fix the build").write())
    assert len(history.query("build \u0301")) == 1


@pytest.mark.parametrize(("given", "name"), [(" ", "_"), ("a/b", "a_b"), ("\x1b[2J", "_")])
def test_a_subagent_inside_a_transcript_gets_a_name_that_can_be_typed(history, given, name):
    session = Claude().user("Go").assistant("Looking", isSidechain=True, agentId=given)
    history.ingest(session.write())
    assert said(history.events(f"{session.id}/{name}")) == [("assistant", "Looking")]


def test_a_query_past_the_limit_is_refused(cli):
    cli("ingest", Claude().user("Fix the build").write())
    cli("query", "--mode", "keyword", "build".ljust(10_000, "!"))
    assert "10,000" in cli("query", "build".ljust(10_001, "!"), status=2).stderr


def test_the_fuzzer_finds_nothing_in_the_readers():
    script = Path(__file__).parent.parent / "scripts" / "fuzz.py"
    done = subprocess.run(
        [sys.executable, script, "--only", "readers", "--seconds", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "0 distinct failures" in done.stdout
