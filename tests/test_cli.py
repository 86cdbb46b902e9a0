import json
import os
import subprocess
import sys

import pytest
from transcripts import Claude, Codex

COMMAND = [sys.executable, "-m", "sessionsearch"]


@pytest.fixture
def session(history):
    session = Claude(cwd="/work/my shop").user("Why is the zebra slow?").thinking("Perhaps the cache.")
    session.run("cat log", "```\n\x1b]0;title\x07\x1b[2Jzebra log\n" + "filler line\n" * 3000)
    session.assistant("The zebra waits on --no-verify.").compact().write()
    Codex().user("Feed the okapi.").write()
    history.ingest()
    return session


def in_terminal(*arguments, **variables):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", **variables}
    subprocess.run([*COMMAND, *arguments], stdin=theirs, stdout=theirs, env=env, check=True)
    output = os.read(ours, 1 << 16).decode()
    os.close(theirs)
    os.close(ours)
    return output


def test_an_empty_store_says_what_to_do(cli):
    for arguments in (["query", "zebra"], ["list"]):
        assert "sessionsearch ingest" in cli(*arguments, status=1).stderr
    assert "sessionsearch ingest" in cli("status").stderr
    assert json.loads(cli("list", "--json", status=1).stdout) == []
    assert json.loads(cli("query", "zebra", "--json", status=1).stdout) == {"query": "zebra", "hits": []}


def test_a_hit_has_the_documented_fields(session, cli):
    (hit,) = json.loads(cli("query", "zebra", "--kind", "user", "--json").stdout)["hits"]
    assert hit.items() >= {
        "session_id": session.id,
        "subagent": None,
        "agent": "claude",
        "project": "/work/my shop",
        "timestamp": "2026-07-01T09:00:01.000Z",
        "kind": "user",
        "lost": True,
        "text": "Why is the zebra slow?",
        "highlights": [[11, 16]],
    }.items()  # fmt: skip
    assert "▶ User" in cli("show", hit["ref"]).stdout


def test_a_batch_answers_every_line(session, cli):
    lines = cli("query", "--batch", "--json", stdin=f"\ufeffzebra\r\n\n{'x' * 20_000}\nqqzx7\nokapi", status=2).stdout
    answers = [json.loads(line) for line in lines.splitlines()]
    assert [bool(answer["hits"]) for answer in answers] == [True, False, False, False, True]
    assert answers[0]["query"] == "zebra"


def test_results_say_what_was_lost_and_how_to_reopen(session, cli):
    output = cli("query", "zebra").stdout
    assert "lost to compaction" in output
    assert f"cd '/work/my shop' && claude --resume {session.id}" in output
    assert "\x1b" not in output


def test_colour_is_for_terminals_that_want_it(session):
    coloured = in_terminal("query", "zebra")
    assert "\x1b[1mzebra\x1b[0m" in coloured
    assert "\x1b[2J" not in coloured
    assert "\x1b]" not in coloured
    assert "\x1b" not in in_terminal("query", "zebra", NO_COLOR="1")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for less is a shell script")
@pytest.mark.parametrize(("options", "given", "has_colour"), [("", "-R", True), ("-FX", "-FX", False)])
def test_the_pager_gets_colour_only_if_it_will_show_it(session, home, options, given, has_colour):
    (home / "less").write_text('#!/bin/sh\nprintf %s "$LESS" > options; tee paged')
    (home / "less").chmod(0o755)
    in_terminal("list", PAGER=str(home / "less"), LESS=options)  # a new terminal has no lines, so all is long
    assert (home / "options").read_text() == given
    assert (b"\x1b[" in (home / "paged").read_bytes()) == has_colour


def test_a_miss_says_that_quoted_text_must_occur_exactly(session, cli):
    assert "must occur exactly" in cli("query", '"slow zebra" cache', status=1).stderr
    assert cli("query", "qqzx7", status=1).stderr == "Nothing found.\n"


def test_a_query_can_start_with_a_dash_but_a_mistyped_option_is_an_error(session, cli):
    assert "--no-verify" in cli("query", "--no-verify").stdout
    assert "No such option: --limt" in cli("query", "zebra", "--limt", "3", status=2).stderr


def test_a_session_is_shown_whole_or_in_brief(session, cli):
    whole, brief = cli("show", session.id[:8]), cli("show", session.id[:8], "--brief")
    assert "````\n```\nzebra log" in whole.stdout
    assert "Perhaps the cache." in brief.stdout
    assert "waits on" not in brief.stdout
    assert "smaller than the raw transcript" in brief.stderr


def test_list_and_status_say_what_is_there(session, cli):
    listed = json.loads(cli("list", "--agent", "claude", "--json").stdout)
    assert [(s["session_id"], s["title"], s["compactions"]) for s in listed] == [
        (session.id, "Why is the zebra slow?", 1)
    ]
    assert len(cli("list").stdout.splitlines()) == 2
    assert json.loads(cli("status", "--json").stdout)["agents"] == {"claude": 1, "codex": 1}


def test_a_closed_pipe_ends_quietly(session):
    with subprocess.Popen([*COMMAND, "show", session.id], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_shell_can_complete_commands_and_sessions(session, cli):
    def complete(line):
        asked = {"_SESSIONSEARCH_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return [line.partition(",")[2] for line in cli(env=os.environ | asked).stdout.splitlines()]

    assert complete("sessionsearch reco") == ["recover"]
    assert complete(f"sessionsearch show {session.id[:6]}") == [session.id]


def test_a_mistake_in_the_settings_is_named(session, cli, home):
    (home / "store" / "config.toml").write_text("resume_prefx = 'a'")
    assert "resume_prefx" in cli("resume", "--prefix-only", status=2).stderr


def test_ingest_on_an_empty_machine_says_one_thing(cli):
    done = cli("ingest")
    assert (done.stdout, done.stderr.startswith("No transcripts were found")) == ("", True)


def test_a_refused_path_does_not_become_a_source(cli, history, home):
    (home / "notes.txt").write_text("Buy milk")
    cli("ingest", "notes.txt", status=2)
    assert history.status().sources == []


@pytest.mark.skipif(sys.platform == "win32", reason="its arguments are not bytes")
@pytest.mark.parametrize("command", ["list --branch", "list --project", "list --file", "show", "query a --session"])
def test_an_argument_that_is_not_text_is_named(session, cli, command):
    assert r"\udcff' is not valid UTF-8" in cli(*command.split(), "\udcff", status=2).stderr
