"""End to end: the real Claude Code and Codex, wired by `install`, talking to a scripted model."""

import json
import os
import shutil
import sys

import clients as real
import pytest

FACT = "The root cause is that the staging database listens on port 65431, not on the default port."
KEY = "65431"
SUMMARY = {"text": "<summary>The user is debugging a connection.</summary>"}
FULL = 95_000


@pytest.fixture(scope="session")
def installed():
    if os.name == "nt" or not (real.is_installed() or shutil.which("npm")):
        reason = "the real clients are driven on POSIX systems, and installed with Node's npm"
        pytest.fail(reason) if os.environ.get("CI") == "true" and os.name != "nt" else pytest.skip(reason)
    real.install()


@pytest.fixture
def bare(installed, home, history):
    """The clients, not yet wired. Afterwards, whatever they wrote must read cleanly."""
    yield real.Clients(home)
    report = history.ingest(rebuild=True)
    assert (report.warnings, report.unreadable, report.bad_lines) == ([], [], 0)
    for session in history.sessions(subagents=True):
        events = history.events("/".join(filter(None, (session.session_id, session.subagent))))
        said = [event.text for event in events if event.kind in ("user", "assistant") and event.text != "Done."]
        assert len(said) == len(set(said))
        assert not [event for event in events if "sessionsearch-" in event.text]
    assert sum(KEY in event.text for s in history.sessions() for event in history.events(s.session_id)) <= 1


@pytest.fixture
def clients(bare, cli):
    cli("install")
    yield bare
    assert [run for run in json.loads(cli("status", "--json").stdout)["hooks"] if run["last_error"]] == []


def times(text, request):
    return json.dumps(request).count(text)


def bash(command):
    return "Bash", {"command": command}


def execute(command):
    return "exec_command", {"cmd": command}


def until_claude_compacts():
    """Claude Code keeps the last messages verbatim, so the fact comes some steps before."""
    steps = [{"text": FACT, "calls": [bash("echo one")]}, {"calls": [bash("echo two")]}]
    return [*steps, {"calls": [bash("echo three")], "tokens": FULL}, SUMMARY]


def test_claude_gets_the_facts_with_the_prompt_after_a_manual_compaction(clients):
    clients.claude("Why can't we connect?", {"text": FACT})
    clients.claude("Thanks. Anything else?", {"text": "No."}, again=True)
    clients.claude("/compact", SUMMARY, again=True)
    requests = clients.claude("Fix it.", {"calls": [bash("touch fixed")]}, again=True)
    requests += clients.claude("And now?", again=True)

    assert [times(KEY, request) for request in requests] == [1, 1, 1]
    assert (clients.project / "fixed").exists()


@pytest.mark.parametrize("pause", [0, 0.7], ids=["at once", "streamed"])
def test_claude_may_not_write_in_the_step_after_a_mid_turn_compaction(clients, pause):
    write = "Write", {"file_path": str(clients.project / "early.txt"), "content": "x"}
    blind = {"calls": [write, bash("touch early-too"), bash("touch early-three")], "pause": pause}
    requests = clients.claude("Why can't we connect?", *until_claude_compacts(), blind, {"calls": [bash("touch late")]})

    assert [times(KEY, request) for request in requests[4:]] == [0, 1, 1]
    assert times("This call was not run", requests[5]) == 3
    assert sorted(path.name for path in clients.project.iterdir()) == [".git", "late"]


def test_claude_reads_freely_after_a_compaction_and_gets_the_facts_once(clients):
    (clients.project / "a.txt").write_text("alpha")
    (clients.project / "b.txt").write_text("beta")
    reads = {"calls": [("Read", {"file_path": str(clients.project / name)}) for name in ("a.txt", "b.txt")]}
    requests = clients.claude("Why can't we connect?", *until_claude_compacts(), reads, {"calls": [bash("touch late")]})

    assert [times(KEY, request) for request in requests[4:]] == [0, 1, 1]
    assert times("This call was not run", requests[-1]) == 0
    assert (clients.project / "late").exists()


def test_a_compaction_in_a_subagent_refuses_nothing(clients):
    delegate = "Agent", {"description": "Look", "prompt": "Look into it.", "run_in_background": False}
    inside = [*until_claude_compacts(), {"calls": [bash("touch inside")]}, {"text": "I looked."}]
    requests = clients.claude("Delegate it.", {"calls": [delegate]}, *inside, {"calls": [bash("touch outside")]})

    assert times("debugging a connection", requests[5]) == 1
    assert sorted(path.name for path in clients.project.iterdir()) == [".git", "inside", "outside"]


@pytest.mark.parametrize("encrypted", [False, True], ids=["local", "encrypted"])
def test_codex_gets_the_facts_and_notes_before_its_next_step(clients, cli, encrypted):
    if encrypted:
        clients.codex_config.write_text(clients.codex_config.read_text().replace('name = "mock"', 'name = "OpenAI"'))
    cli("note", "add", "Deploy only on Tuesdays.", cwd=clients.project)
    full = {"text": FACT, "calls": [execute("echo one")], "tokens": FULL}
    summary = {"encrypted": True} if encrypted else SUMMARY
    requests = clients.codex("Why can't we connect?", full, summary, {"calls": [execute("echo $((6 * 7000))")]})
    requests += clients.codex("And now?", again=True)

    assert times("compaction_trigger", requests[1]) == encrypted
    assert [times(KEY, request) for request in requests[2:]] == [1, 1, 1]
    assert [times("only on Tuesdays", request) for request in requests] == [1] * 5
    assert times("This call was not run", requests[3]) == 0


def test_codex_gets_the_facts_once_when_it_compacts_on_resuming(clients):
    clients.codex("Why can't we connect?", {"text": FACT, "tokens": FULL})
    requests = clients.codex("Fix it.", SUMMARY, again=True)

    assert (times("sessionsearch-recovered>", requests[1]), times(KEY, requests[1])) == (2, 1)


@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
def test_each_client_searches_the_other_through_mcp(bare, cli, history, scope):
    cli("install", *scope, cwd=bare.project)
    config = bare.project / ".codex" / "config.toml" if scope else bare.codex_config
    table = "[mcp_servers.sessionsearch]\n"
    patience = "required = true\nstartup_timeout_sec = 50\n"  # or the mock outruns the server's start
    config.write_text(config.read_text().replace(table, table + patience))
    bare.claude("Why can't we connect?", {"text": FACT})
    bare.codex("What is the cache called?", {"text": "The cache is called quokka-7."})
    assert len(history.sessions()) == 2

    def search(words):
        return {"calls": [("mcp__sessionsearch__search", {"query": words})]}

    assert [times(KEY, request) for request in bare.codex("Look it up.", search("staging port"))] == [0, 1]
    assert [times("quokka-7", request) for request in bare.claude("Look it up.", search("cache name"))] == [0, 1]


@pytest.mark.parametrize(("giver", "taker"), [("claude", "codex"), ("codex", "claude")])
def test_a_large_hand_over_reaches_the_other_client_whole_and_once(clients, cli, history, giver, taker):
    findings = [
        f"The bug in module{n} is caused by `limit_{n}` being set to {n * 37} in ünï{n}.py." for n in range(400)
    ]
    rules = "\n".join(f"Never touch the billing table número_{n}." for n in range(300))
    getattr(clients, giver)(rules, {"text": "\n\n".join(findings)})
    getattr(clients, giver)("Why can't we connect?", {"text": FACT}, again=True)
    armed = json.loads(cli("handover", "--json", cwd=clients.project).stdout)
    (first,) = getattr(clients, taker)("Go on.")
    (second,) = getattr(clients, taker)("Something else.")

    assert 7000 < len(armed["brief"].encode()) <= 9500
    assert times(json.dumps(armed["brief"].strip())[1:-1], first) == 1
    assert times("the billing table", first) > 50
    assert times("the billing table", second) == 0
    assert [session.parent for session in history.sessions(agent=taker)] == [None, armed["session_id"]]


def test_claude_hands_its_own_session_over(clients, cli, history):
    clients.claude("Why can't we connect?", {"text": FACT})
    clients.codex("Something newer.")
    clients.claude("Hand over.", {"calls": [bash(f"'{sys.executable}' -m sessionsearch handover")]}, again=True)

    assert times(KEY, clients.claude("Go on.")[0]) == 1


def test_launching_claude_puts_the_fixed_tier_in_the_system_prompt(clients, cli, history):
    clients.codex("Why can't we connect?", {"text": FACT})
    cli("handover", cwd=clients.project)
    (request,) = clients.run([sys.executable, "-m", "sessionsearch", "resume", "--launch", "claude"])

    assert request["system"][-1]["text"].strip().endswith(history.resume_prefix().strip())
    assert (times(KEY, request["system"]), times(KEY, request["messages"])) == (0, 1)
    new, old = history.sessions()
    assert (new.agent, new.parent) == ("claude", old.session_id)


def test_launching_codex_puts_the_fixed_tier_in_the_developer_prompt(bare, history):
    bare.claude("Why can't we connect?", {"text": FACT})
    history.ingest()
    command = [sys.executable, "-m", "sessionsearch", "resume", "--launch", "codex"]
    request, *_ = bare.run_in_terminal(command, [{"text": "Understood."}], [("Understood.", "/quit", "\r")])

    developer = [
        part["text"].strip() for item in request["input"] if item.get("role") == "developer" for part in item["content"]
    ]
    assert history.resume_prefix().strip() in developer
    assert (times(KEY, developer), times(KEY, request["input"])) == (0, 1)
    history.ingest()
    new, old = history.sessions()
    assert (new.agent, new.parent) == ("codex", old.session_id)
