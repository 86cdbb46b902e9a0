import json
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude


def recap(history, session, **options):
    history.catch_up([session.write()], seconds=60)
    return history.recap(session.id, **options)


@pytest.fixture
def llm(home):
    """A command that keeps its prompt, and prints what is in reply.json."""
    (home / "reply.json").write_text('Sure:\n```json\n{"summary": " All done. ", "next_action": " "}\n```')
    source = "import sys; open('prompt', 'wb').write(sys.stdin.buffer.read()); print(open('reply.json').read())"
    return shlex.join([sys.executable, "-c", source])


def conversation(home):
    return (home / "prompt").read_text(encoding="utf-8").split("\n\n", 1)[1].removesuffix("\n</sessionsearch-task>")


def test_goal_progress_caveat_and_question(history):
    session = Claude().user("Stop the duplicate charges in the payment webhook.").assistant("Let me look at the log.")
    session.assistant("The webhook is idempotent now.").user("yes")
    filler = " ".join(f"Detail {number} concerns the layout of the invoice table." for number in range(20))
    session.assistant(f"The duplicate charges are fixed. {filler} It is not deployed yet. Shall I open a pull request?")
    result = recap(history, session)
    assert result.summary.startswith(
        "“Stop the duplicate charges in the payment webhook.” The duplicate charges are fixed."
    )
    assert result.summary.endswith("It is not deployed yet.")
    assert 40 <= len(result.summary.split()) <= 60
    assert result.next_action == "Shall I open a pull request?"


def test_a_next_action_is_given_only_when_there_is_one_and_no_english_is_added(history):
    session = Claude().user("Corrige el cobro duplicado.").assistant("El cobro duplicado ya está corregido.")
    result = recap(history, session)
    assert (result.summary, result.next_action) == (
        "“Corrige el cobro duplicado.” El cobro duplicado ya está corregido.",
        None,
    )
    assert recap(history, session.user("Ahora escribe las pruebas.")).next_action == "Ahora escribe las pruebas."


def test_results_and_open_work_outrank_a_list_of_details(history):
    details = "".join(f"- Renamed the helper number {number} in the invoice module\n" for number in range(20))
    reply = (
        f"Moved the invoices to the new schema:\n{details}\n## Known issues\n- Refunds lack a currency\n\n"
        "Committed as `4f9c2ab`. To finish the move, run the backfill."
    )
    result = recap(history, Claude().user("Move the invoices to the new schema.").assistant(reply))
    assert "schema: Renamed the helper number 0 in the invoice module; Renamed" in result.summary
    assert result.summary.endswith("Known issues: Refunds lack a currency. Committed as `4f9c2ab`.")
    assert result.next_action == "To finish the move, run the backfill."


@pytest.mark.parametrize(
    ("replies", "progress"),
    [
        (["The build is green."] * 4, "The build is green."),
        (["The tests pass.", "The tests fail.", "the tests pass"], "The tests fail. the tests pass."),
        (["The build is green. The build is green."], "The build is green."),
        (["The tag is made. It is signed.", "The tag is made. It is pushed."], "The tag is made. It is pushed."),
        (
            ["- One: fixed. Checks pass.\n- Two: fixed. Checks pass."],
            "One: fixed. Checks pass. Two: fixed. Checks pass.",
        ),
        (["Still open on the runner:\n- The cache\n- The keys"] * 2, "Still open on the runner: The cache; The keys."),
        (
            ["Builds are done.\n\nOn Linux:\n- Tests pass\n\nOn macOS:\n- Tests pass"],
            "Builds are done. On Linux: Tests pass. On macOS: Tests pass.",
        ),
    ],
)
def test_a_sentence_stands_once_where_it_was_last_said(history, replies, progress):
    session = Claude().user("Fix the release build.").user("Fix the release build.")
    for reply in replies:
        session.assistant(reply)
    assert recap(history, session).summary == f"“Fix the release build.” {progress}"


def test_a_recap_in_a_script_without_spaces_is_as_short(history):
    reply = (
        "重复扣款已经修复。"
        + "".join(f"第{n}个细节和发票表格的布局有关。" for n in range(40))
        + "尚未部署。要我提交吗？"
    )
    result = recap(history, Claude().user("请修复重复扣款的问题。").assistant(reply))
    assert result.summary.startswith("“请修复重复扣款的问题。” 重复扣款已经修复。")
    assert result.summary.endswith("尚未部署。")
    assert len(result.summary) < 180
    assert result.next_action == "要我提交吗？"


def test_the_limits_hold_for_any_conversation(history):
    pieces = st.sampled_from(
        ["word " * 30, "x" * 900, "配置" * 200, ". ", "?", "\n- ", ":\n", "```\n", "not yet ", "a " * 90]
    )
    message = st.lists(pieces, max_size=8).map(lambda parts: "".join(["Go ", *parts]))

    @given(st.lists(message, min_size=1, max_size=5))
    def check(messages):
        session = Claude()
        for number, text in enumerate(messages):
            (session.assistant if number % 2 else session.user)(text)
        result = recap(history, session)
        assert 0 < len(result.summary) <= 700
        assert len(result.summary.split()) <= 80
        assert len(result.next_action or "") <= 200
        assert len(result.line) <= 400
        assert "\n" not in result.line

    check()


def test_the_window_is_eight_exchanges_and_a_pending_request(history, home, llm):
    session = Claude().assistant("Unasked.")
    for number in range(10):
        session.user(f"q{number}").user("more").thinking("hidden").run("ls", "hidden").assistant(
            f"a{number}"
        ).assistant("end")
    result = recap(history, session.user("pending"), llm=llm)
    assert (result.summary, result.next_action) == ("All done.", None)
    answered = [f"User: q{number}\n\nmore\n\nAssistant: a{number}\n\nend" for number in range(2, 10)]
    assert conversation(home) == "\n\n".join([*answered, "Pending user request: pending"])


def test_the_oldest_exchanges_go_first_and_then_the_middles(history, home, llm):
    session = Claude()
    for number in range(4):
        session.user(f"q{number}").assistant("a" * 12_000)
    recap(history, session, llm=llm)
    assert conversation(home).startswith("[Earlier exchanges are omitted.]\n\nUser: q2\n")
    recap(
        history, session.user("short").assistant(f"start{'配' * 40_000}end").user(f"first{'é' * 40_000}last"), llm=llm
    )
    assert 32_700 < (home / "prompt").stat().st_size <= 32_768
    _, user, reply, pending = conversation(home).split("\n\n")
    assert (user, reply[:17], reply[-4:], pending[-5:]) == ("User: short", "Assistant: start配", "配end", "élast")
    assert " […] " in reply
    assert " […] " in pending


@pytest.mark.parametrize("reply", ["no", json.dumps({"summary": "x" * 701}), json.dumps({"summary": "ok", "more": 1})])
def test_a_bad_reply_is_rejected_not_trimmed(history, home, llm, warnings, reply):
    (home / "reply.json").write_text(reply)
    session = Claude().user("Fix the login page.").assistant("The login page works again.")
    assert recap(history, session, llm=llm) == history.recap(session.id)
    assert "using the default" in warnings[0]


def test_the_command_prints_json_or_one_line(history, cli):
    session = Claude().user("Fix the login page.").assistant("The login page works again.\n\nShall I commit it?")
    result = recap(history, session)
    assert json.loads(cli("recap", session.id, "--json").stdout) == {
        "summary": result.summary,
        "next_action": "Shall I commit it?",
    }
    assert cli("recap", session.id, "--style", "line").stdout == result.line + "\n"


@pytest.mark.parametrize("turns", [2, 30])
@pytest.mark.parametrize("filler", ["Go on with step {}", "yes", "继续第{}步"])
def test_the_goal_is_the_request_that_filler_continues(history, filler, turns):
    session = Claude().user("Fix the invoice importer.").assistant("I have a plan.")
    for number in range(turns):
        session.user(filler.format(number)).assistant(f"Step {number} is done, go on when ready.")
    assert recap(history, session).summary.startswith("“Fix the invoice importer.”")
    assert "> Fix the invoice importer." in history.resume(session.id).text


@pytest.mark.parametrize(
    ("request_text", "reply"),
    [
        ("修复发票导入器。大文件会失败。", "原因是整个文件被加载到内存中。日志显示“内存不足。”我改成了分块读取。"),
        ("請求書を直して。大きいと落ちます。", "原因はメモリの不足でした。分割して読み込むように変更しました。"),
    ],
)
def test_sentences_without_spaces_between_them_are_quoted_word_for_word(history, request_text, reply):
    session = Claude().user(request_text).assistant(reply)
    assert recap(history, session).summary == f"“{request_text}” {reply}"
    for text in (history.recover(session.id).text, history.resume(session.id).text):
        assert request_text in text
        assert reply in text
        assert "。 " not in text.replace("。 [", "")
