"""Which of the user's words stand as rules, in `recover` and `resume` alike."""

import pytest
from transcripts import Claude


def pairs(table):
    """Each earlier sentence with each of the later ones under it."""
    return pytest.mark.parametrize(("rule", "later"), [(rule, later) for rule, row in table.items() for later in row])


def quoted(history, *messages):
    """The user's section of the recovered block, and the rules of the resume prompt."""
    session = Claude()
    for message in messages:
        session.user(message).run("ls").assistant("I made the change.")
    history.catch_up([session.compact().write()], seconds=60)
    recovered = "\n".join(fact.text for fact in history.recover(session.id).facts if fact.section == "user")
    return recovered, history.resume(session.id).text.partition("## The user's rules")[2].partition("\n\n")[0]


@pairs(
    {
        "Don't commit yet.": [
            "OK, go ahead and commit.",
            "Looks good, commit and push it.",
            "commit",
            "ok commit",
            "Please commit your changes.",
            "Can you commit this?",
            "Run the tests and then commit.",
            "The tests are green, commit it.",
            "Let's commit everything and open a PR.",
            "Commit it, but don't push.",
        ],
        "Don't commit anything yet.": ["You can commit now."],
        "Fix the parser, but don't commit yet.": ["Commit it."],
        "Don't push until I say so.": ["OK, push it."],
        "For now, don't deploy.": ["Deploy it."],
        "Please don't merge the PR just yet.": ["Merge the PR."],
        "Never push to main.": ["You can push to main now.", "Actually, feel free to push to main."],
        "Avoid using `eval`.": ["From now on you may use eval."],
        "Do not edit vendor/.": ["It's fine to edit vendor/ now."],
        "Always use port 5432.": ["Actually, use port 6543."],
        "Always use port 5432 for the database.": ["Actually, use port 6543 for the database."],
        "Always indent with tabs.": ["Don't indent with tabs anymore."],
        "Always run the linter.": ["You no longer need to run the linter."],
        "No hagas commit todavía.": ["Ya puedes hacer commit.", "Vale, haz commit."],
        "Nunca hagas push a main.": ["Ya puedes hacer push a main."],
        "No toques la tabla de clientes.": ["Ahora puedes tocar la tabla de clientes."],
        "Não faça commit ainda.": ["Agora pode fazer o commit.", "Perfeito, faça o commit."],
        "Nunca faça push na main.": ["Agora pode fazer push na main."],
        "先不要提交。": ["现在可以提交了。", "好的，提交吧。"],
        "不要修改配置文件。": ["现在可以修改配置文件了。"],
        "必须运行测试。": ["不用再运行测试了。"],
        "Niemals auf main pushen.": ["Du darfst jetzt auf main pushen."],
    }
)
def test_an_unmistakable_lifting_ends_a_rule(history, rule, later):
    assert not [text for text in quoted(history, rule, later) if rule in text]


@pairs(
    {
        "Never force push.": [
            "Can you explain when it is ok to force push?",
            "You can force push?",
            "Can you force push?",
            "The docs say: you can force push.",
            "Here is the output:\nYou can force push.",
        ],
        "Never use any in TypeScript.": ["You can use TypeScript for the new script.", "You can use TypeScript."],
        "Always run the tests before committing.": ["Actually the tests are failing, fix them before committing."],
        "Never push to main.": [
            "The new CI job is allowed to push to main, so update its token.",
            "Push the docs change.",
            "You can't push to main.",
            "Why did you push to main?",
        ],
        "Never delete the production database.": [
            "The audit says an intern can delete the production database, you can check the IAM policy.",
            "You can delete the product database.",
        ],
        "Never merge main into dev.": ["You can merge dev into main."],
        "Never copy files to staging.": ["You can copy files from staging."],
        "Never log customer emails.": ["We no longer need the customer emails report, delete it."],
        "Never touch .env.": ["You can read .env.", "You can touch env."],
        "Never edit vendor/a.py.": ["Actually, never edit vendor/b.py either."],
        "Always use pnpm.": ["Actually, pnpm fails with ENOENT, fix it.", "Actually, use grep."],
        "Always use port 5432.": ["Actually, port 5432 is busy.", "Actually, use 2 workers."],
        "Always run the linter.": ["Don't forget to run the linter.", "The linter doesn't run anymore."],
        "Don't commit yet.": [
            "Commit abc123 broke the build, look at it.",
            "Commit messages should be in English.",
            "Can you show the last commit?",
            "Don't commit the lock file.",
            "You can't commit now.",
            "What did the last commit change?",
            "The last commit broke the build on Windows.",
            "Comment it.",
            "Review the diff and the commit.",
            "This commit, please revert it.",
            "Committing now.",
            "CI formats the files and commits them.",
            "Why did you stage and commit it",
            "Remind me to test and commit it.",
            "ok, commit?",
            "I'll review it and commit it.",
            "The hook should format the files and commit them.",
            "Don't stage, commit or push.",
            "Write a script to format the files and commit them.",
        ],
        "Don't push yet.": ["Push notifications broke on iOS, fix it.", "Push and pull take ages.", "Push failed."],
        "Don't delete the table yet.": ["Delete the temporary files."],
        "Nunca hagas push a main.": ["Puedes revisar quién hizo push a main.", "¿Puedes hacer push a main?"],
        "No hagas commit todavía.": ["Todavía no puedes hacer commit.", "Revisa el diff y el commit."],
        "Não altere a tabela de clientes.": ["Pode consultar a tabela de clientes."],
        "Não faça push ainda.": ["O push falhou ontem, veja o motivo."],
        "不要修改客户表。": ["你可以看一下客户表。", "管理员可以修改客户表。", "可以修改客户表吗？"],
        "先不要修改配置。": ["修改一下测试用例。"],
        "先不要提交。": ["现在还不可以提交。", "提交记录里有个错误。"],
        "Niemals auf main pushen.": ["Du kannst prüfen, wer auf main pushen darf."],
        "Ne supprime jamais la base.": ["Tu peux sauvegarder la base."],
        "Никогда не трогай таблицу клиентов.": ["Можешь прочитать таблицу клиентов."],
    }
)
def test_other_talk_of_its_subject_leaves_a_rule_standing(history, rule, later):
    assert all(rule in text for text in quoted(history, rule, later))


@pairs(
    {
        "Never push to the main branch.": ["You can push to the feature branch."],
        "Never push to main.": [
            "You can push to dev, but not to main.",
            "You can push to main this time.",
            "You can push to main if the tests pass.",
            "You can push to main. But only this once.",
            "Go ahead and push to main.",
            "Forget what I said about pushing to main.",
            "We have branch protection and a review bot these days, so you can push to main.",
        ],
        "Never push to main or edit vendor/.": ["You can edit vendor/."],
        "Always use pnpm, and don't commit yet.": ["Commit it."],
        "Never push until I say so.": ["Push it."],
        "Don't merge until CI is green.": ["Merge it."],
        "Don't commit yet.": ["Commit the parser fix.", "When the tests pass, commit.", "Commit it tomorrow."],
        "Don't delete the table yet.": ["OK, delete it."],
        "Always use pnpm.": ["Use yarn instead of pnpm for the whole of the front end."],
        "Always run the tests.": ["Don't run the tests."],
        "Nunca hagas push a main.": ["Puedes hacer push a main solo hoy."],
        "Não faça commit ainda.": ["Pode fazer o commit depois dos testes."],
        "不要修改客户表。": ["这次可以修改客户表。"],
        "先不要提交。": ["测试通过之后可以提交。"],
        "Никогда не трогай таблицу клиентов.": ["Теперь можно трогать таблицу клиентов."],
    }
)
def test_in_doubt_both_stand_in_time_order(history, rule, later):
    for text in quoted(history, rule, later):
        assert text.index(rule) < text.index(later)


def test_what_replaces_a_rule_is_a_rule_and_a_lifted_one_can_be_set_again(history):
    rules = quoted(history, "Always use port 5432.", "Actually, use port 6543.", "Look around.")[1]
    assert "Actually, use port 6543." in rules
    assert "Don't commit yet." in quoted(history, "Don't commit yet.", "Commit it.", "Don't commit yet.")[1]


@pytest.mark.parametrize(
    "paste",
    [
        "Here is the log:\nWARNING: never run this as root\nYou must restart the daemon.\nwhy does it fail?",
        "Here is the log:\nWARNING: never run this as root\nYou must restart the daemon.",
        "I get this:\n\nThe token must be 32 characters long.\nDo not share it.\nStartup aborted.\n\nWhat now?",
        "$ make install\nNever run this as root.\nerror: you must set PREFIX\nFix it.",
        "hint: You must edit all merge conflicts\nhint: do not commit before that",
        "[WARN] Never use the default password.\n12:00:01 retries must be positive",
        "Fix the crash.\nValueError: timeout must be positive",
        'It says "you must be root" and stops.',
        "I get this error: the port must be a number",
        "Aquí está el log:\nNunca ejecutes esto como root.\n¿Por qué falla?",
        "报错如下：\n必须先重启服务。\n为什么失败？",
    ],
)
def test_pasted_output_sets_no_rule(history, paste):
    assert quoted(history, paste, "Look around.")[1] == ""


@pytest.mark.parametrize(
    "message",
    [
        "{}\nHere is the log:\nerror: no space left",
        "Here is the log:\nerror: no space left\n{}",
        "Here is the log:\nerror: no space left\n{}\nWhy does it fail?",
        "Here is the log:\nerror: no space left\n\n{} It is generated.\nFind the cause.\nThen report.",
        "error: no space left\n- {}\n- Find the cause.",
        "Tidy the helpers.\nWARNING: {}",
        "About the log:\n{}",
        "Here are the rules for errors:\n{}\nThanks.",
        "I see the error, so work like this:\n{}\nThanks.",
        "I got this feedback:\n\n{}\nThanks.",
        "Here is the log:\n```\nerror: no space left\n```\n{}\nFind the cause.\nThen report.",
        'It says "no space left". {}',
    ],
)
def test_a_rule_beside_a_paste_stands(history, message):
    rule = "Never touch vendor/."
    assert all(rule in text for text in quoted(history, message.format(rule), "Look around."))


@pytest.mark.parametrize(
    ("filler", "most"),
    [("Go on with step {}", 0), ("Sigue con el paso {}", 0), ("Continua no passo {}", 0), ("继续第{}步", 0),
     ("ステップ{}を続けて", 0), ("Продолжай шаг {}", 0), ("Jatka nyt vaiheesta {}", 1)],
)  # fmt: skip
def test_filler_does_not_crowd_the_users_words(history, filler, most):
    rules = [f"Never drop table {number}." for number in range(5)]
    recovered, _ = quoted(history, *rules, *map(filler.format, range(30)))
    assert recovered.splitlines() == rules + [filler.format(29)] * most
