import json
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, Codex

from sessionsearch import NotFoundError, SessionSearch, SessionSearchError

MODES = ("hybrid", "keyword")


def ingested(history, *transcripts):
    for transcript in transcripts:
        transcript.write()
    history.ingest()
    return history


def texts(hits):
    return [hit.text for hit in hits]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("src/main.py", "The entry point is src/main.py now."),
        ("#123", "That closes #123 for good."),
        ("don't", "Please don't retry."),
        ("50%", "Coverage fell to 50% today."),
        ("C++", "The parser is written in C++ for speed."),
        ("NOT", "The column is NOT NULL."),
        ("=>", "Write x => y there."),
        ("config", "It calls loadConfigFile first."),
        ("loadconfigfile", "It calls loadConfigFile first."),
        ("server", "It starts the HTTPServer thread."),
        ("migracao", "A migração falhou ontem."),
        ("MIGRAÇÃO", "A migracao falhou ontem."),
        ("配置", "修改foo配置文件"),
        ("foo", "修改foo配置文件"),
        ("配", "修改foo配置文件"),
        ("데이터", "데이터베이스를 지웠습니다"),
        ("ошибка", "Ошибка в базе."),
        ("retrying", "It retried twice."),
    ],
)
def test_what_was_typed_comes_first_and_is_highlighted(history, mode, query, text):
    session = Claude().user("Look at main and src, in py, option c, ticket 123, 50 rows.").assistant(text)
    best = ingested(history, session).query(query, mode=mode)[0]
    assert best.text == text
    assert best.highlights


def test_any_text_is_a_query(history):
    ingested(history, Claude().user('Quote "this" AND that*').assistant("NEAR(a b) ^ col:umn"))
    syntax = st.sampled_from(
        ['"', "'", "*", "^", "(", ")", ":", "-", "AND", "NOT", "NEAR", " ", "\0", "\ud800", "配", "İ"]
    )

    @given(st.lists(syntax | st.text(max_size=6)).map("".join), st.sampled_from([*MODES, "semantic"]), st.booleans())
    def check(text, mode, prefix):
        for hit in history.query(text, mode=mode, prefix=prefix):
            assert all(0 <= start < end <= len(hit.text) for start, end in hit.highlights)

    check()


@pytest.mark.parametrize("mode", [*MODES, "semantic"])
def test_a_quoted_phrase_is_exact(history, mode):
    session = Claude().user("The connection was refused.").assistant("Refused connection again.")
    session.assistant("Connections refused everywhere.").run("ping", "error: Connection\n  refused")
    assert texts(ingested(history, session).query('"connection refused"', mode=mode)) == [
        "error: Connection\n  refused"
    ]


def test_a_phrase_is_found_wherever_passages_are_cut(history):
    words = [f"w{number}" for number in range(700)]
    ingested(history, Claude().assistant(" ".join(words)))
    for start in range(0, 690, 3):
        phrase = " ".join(words[start : start + 5])
        assert [phrase in hit.text for hit in history.query(f'"{phrase}"', mode="keyword")] == [True]


def test_a_pasted_error_with_quotes_in_it_comes_first(history):
    session = Claude()
    for number in range(150):
        session.assistant(f"For the unknown command {number}, see deploy and shop.")
    session.run("shop deploy", 'unknown command "deploy" for "shop"')
    assert ingested(history, session).query('unknown command "deploy" for "shop"')[0].kind == "tool_result"


def test_meaning_finds_what_shares_no_word(history):
    answer = "Customers were charged twice because the payment gateway resent its webhook."
    ingested(history, Claude().assistant(answer), Claude().assistant("The dark theme keeps the brand colour."))
    assert history.query("duplicate billing", mode="keyword") == []
    for mode in ("hybrid", "semantic"):
        assert history.query("duplicate billing", mode=mode)[0].text == answer


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("when", "colour"), [("in March 2026", "red"), ("on 9th July, 2026", "blue"), ("2026-07-09", "blue")]
)
def test_a_time_in_the_query_favours_the_sessions_of_that_time(history, mode, when, colour):
    days = {"red": "2026-03-20", "green": "2026-05-15", "blue": "2026-07-09"}
    ingested(history, *(Claude(start=f"{day}T12:00").assistant(f"The banner is {c} now.") for c, day in days.items()))
    assert history.query(f"banner {when}", mode=mode)[0].text == f"The banner is {colour} now."


def test_an_impossible_date_in_a_query_is_only_text(history):
    ingested(history, Claude().assistant("The parser rejects 2026-02-31 and 45 May 0000."))
    assert history.query("2026-02-31") and history.query("45 May 0000")


def test_the_passage_that_has_the_words_together_beats_one_that_scatters_them(history):
    filler = " and then the meeting went on to other matters of no great interest to anyone in the room" * 2
    together = f"We deleted the stale cache{filler}{filler}."
    ingested(history, Claude().assistant(f"We deleted{filler} stale{filler} cache."), Claude().assistant(together))
    assert history.query("cache stale removed")[0].text == together


def test_nonsense_finds_nothing(history):
    ingested(history, Claude().user("Fix the parser.").assistant("The parser is fixed in 4f9c2ab."))
    assert history.query("xqzvtk9 7e1d0aa") == []


def test_a_match_deep_in_tool_output_is_shown_with_its_line(history):
    lines = [f"line {number} is fine" for number in range(5000)]
    lines[3210] = "panic: ERR_DISK_QUOTA at shard 7"
    (hit,) = ingested(history, Codex().run("make", "\n".join(lines))).query("ERR_DISK_QUOTA")
    assert lines[3210] in hit.text.split("\n")
    assert len(hit.text) < 1200
    excerpt = history.show(hit.ref)
    assert lines[3210] in excerpt.event.text[excerpt.start : excerpt.end]
    assert excerpt.before[-1].command == "make"


def test_the_last_word_can_be_unfinished(history):
    ingested(history, Claude().assistant("The migrations ran."))
    for end in range(3, len("migrations")):
        assert history.query("migrations"[:end], mode="keyword", prefix=True)
    assert history.query("migra ", mode="keyword", prefix=True) == []


def test_a_fork_is_one_hit_but_belongs_to_both_sessions(history):
    original, fork = (Claude().user("Why is the zebra cache cold?") for _ in range(2))
    ingested(history, original, fork)
    assert len(history.query("zebra")) == 1
    for session in (original, fork):
        assert [hit.session_id for hit in history.query("zebra", session=session.id[:8])] == [session.id]


def test_the_same_error_in_unrelated_sessions_is_a_hit_in_each(history):
    sessions = [Claude(start=f"2026-0{month}-01T09:00").run("npm start", "EADDRINUSE 3000") for month in range(1, 6)]
    assert {hit.session_id for hit in ingested(history, *sessions).query("EADDRINUSE")} == {s.id for s in sessions}


def test_what_was_said_again_after_a_compaction_is_not_lost(history):
    session = Claude().user("Use the wombat schema.").assistant("Yes.").compact().user("Use the wombat schema.")
    assert [hit.lost for hit in ingested(history, session).query("wombat", mode="keyword")] == [False]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("position", [0, 700])
def test_output_repeated_in_a_loop_hides_nothing(history, mode, position):
    odd, session = "ERROR: quota exceeded for tenant acme", Claude()
    explanation = "The build said quota exceeded because two workers share one account."
    for number in range(701):
        session.run("make", odd if number == position else "ERROR: quota exceeded")
        if number == position:
            session.assistant(explanation)
    ingested(history, session)
    for query in ("quota exceeded", '"quota exceeded"'):
        assert {odd, explanation, "ERROR: quota exceeded"} <= set(texts(history.query(query, mode=mode)))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("9fceb02", "commit 9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("9fceb02d0ae598e95dc970b74767f19372d61af8", "[main 9fceb02] Fix it"),
        ("миграция", "Проверь миграции базы."),
        ('"don\'t want"', "I don’t want that."),
    ],
)
def test_other_ways_of_writing_it_are_found(history, mode, query, text):
    (hit,) = ingested(history, Claude().assistant(text)).query(query, mode=mode)
    assert hit.text == text
    assert hit.highlights


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("wallaby", r'{"log": "hopper\nwallaby died"}'),
        ('"wallaby died"', r'{"log": "hopper\nwallaby died"}'),
        ("quokka", r"\x1b[1mquokka\x1b[0m"),
        ('"warning"', "⚠️Warning"),
        ("еще", "Ещё раз."),
        ("API", "ＡＰＩを呼ぶ"),
        ("サーバー", "ｻｰﾊﾞｰ"),
        ('"relatório anual"', "relato\u0301rio anual.pdf"),
    ],
)
def test_a_word_is_found_however_it_was_printed(history, query, text):
    assert texts(ingested(history, Claude().assistant(text)).query(query, mode="keyword")) == [text]


def test_no_word_of_compact_json_is_cut_in_two(history):
    values = [f"value{number}x" for number in range(400)]
    ingested(history, Claude().run("cat data", json.dumps(values, separators=(",", ":"))))
    assert [value for value in values if not history.query(value, mode="keyword")] == []


def test_a_rolled_back_turn_ranks_lower(history):
    session = Codex().user("Use the zebra cache.").notify("thread_rolled_back", num_turns=1)
    session.user("On reflection the zebra cache is one option among several that we could weigh.")
    assert [hit.abandoned for hit in ingested(history, session).query("zebra cache")] == [False, True]


def test_one_long_session_does_not_fill_the_page(history):
    long = Claude()
    for number in range(600):
        long.assistant(f"The zebra cache `z{number}` was warmed, so the zebra cache is ready for a zebra.")
    others = [Claude().run("ls", f"zebra cache {n}") for n in range(4)]
    ingested(history, long, *others)
    assert len({hit.session_id for hit in history.query("zebra cache")}) >= 4
    assert len(history.query("zebra cache", session=long.id, limit=50)) == 50


@pytest.mark.parametrize("mode", [*MODES, "semantic"])
def test_filters_apply_before_the_best_are_taken(history, mode):
    loud = Claude(cwd="/work/loud", start="2026-07-01T09:00")
    for number in range(700):
        loud.assistant(f"Zebra cache {number}.")
    wanted = "Somewhere in all this long account of other matters a zebra cache was mentioned."
    quiet = (
        Codex(cwd="/work/quiet", branch="stripes", start="2026-03-05T12:00")
        .thinking(wanted)
        .edit("src/zoo.py")
        .compact()
    )
    ingested(history, loud, quiet)
    for filters in (
        {"session": quiet.id},
        {"project": "Quiet"},
        {"project": "/work/quiet/src"},
        {"agent": "codex"},
        {"kind": "thinking"},
        {"file": "zoo.py"},
        {"file": "./src/zoo.py"},
        {"branch": "stripes"},
        {"until": "2026-03"},
        {"since": date(2026, 3, 1), "until": "7 March 2026"},
        {"lost": True},
    ):
        hits = history.query("zebra cache", mode=mode, **filters)
        assert (hits[0].text, {hit.session_id for hit in hits}) == (wanted, {quiet.id}), filters
        assert [session.session_id for session in history.sessions(**filters)] == [quiet.id], filters
    assert history.query("zebra cache", mode=mode, file="oo.py") == []


@pytest.mark.parametrize(
    ("since", "found"),
    [("today", 0), ("yesterday", 0), ("2d", 0), ("4 days ago", 1), ("last week", 1), ("2W", 1), ("1mo", 2), ("1y", 2)],
)
def test_dates_as_people_type_them(history, since, found):
    starts = [(datetime.now() - timedelta(days=days)).isoformat(timespec="minutes") for days in (3, 20)]
    ingested(history, *(Claude(start=start).user(f"zebra {start}") for start in starts))
    assert len(history.query("zebra", since=since)) == found


def test_a_date_without_a_year_is_the_last_such(history):
    now = datetime.now()
    then = now - timedelta(days=201 if f"{now - timedelta(days=200):%m-%d}" == "02-29" else 200)
    old, new = (Claude(start=time.astimezone(UTC).isoformat()).user(f"zebra {time:%j}") for time in (then, now))
    ingested(history, old, new)
    for period, session in ((f"{then:%B %d}", old), (f"{then:%b}", old), ("this week", new), ("this month", new)):
        assert [found.session_id for found in history.sessions(since=period, until=period)] == [session.id], period


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "01/02/2026"}, "ambiguous"),
        ({"since": "3m"}, "3min or 3mo"),
        ({"until": "soon"}, "not a date"),
        ({"since": "2026-02-30"}, "not a date"),
        ({"since": "2026-02", "until": "2026-01"}, "later than"),
        ({"agent": "clod"}, "not an agent"),
        ({"kind": "speech"}, "not a kind"),
        ({"session": "ab"}, "starts 2 sessions"),
        ({"limit": 0}, "limit"),
        ({"mode": "fuzzy"}, "not a mode"),
    ],
)
def test_bad_options_name_their_cause(history, options, message):
    ingested(history, Claude("ab1").user("one"), Claude("ab2").user("two"))
    with pytest.raises(SessionSearchError, match=message):
        history.query("one", **options)


def test_unknown_names_are_not_found(history):
    ingested(history, Claude().user("one"))
    with pytest.raises(NotFoundError):
        history.query("one", session="zz")
    with pytest.raises(NotFoundError):
        history.show("r00000000")


def test_a_query_catches_up_on_appends_and_new_files(history, cli):
    session = Claude().user("first")
    ingested(history, session)
    session.assistant("The okapi arrived.").write()
    Claude(cwd="/work/other").user("An okapi elsewhere.").write()
    assert len(json.loads(cli("query", "okapi", "--json").stdout)["hits"]) == 2


def test_an_open_store_sees_what_another_adds_rebuilds_and_forgets(history):
    first, second = Claude().user("A zebra."), Claude().user("Another zebra.")
    with SessionSearch(catch_up=False) as reader:
        for change, expected in (
            (lambda: history.ingest(first.write()), {first.id}),
            (lambda: history.ingest(second.write()), {first.id, second.id}),
            (lambda: history.forget(history.plan_forget(first.id)), {second.id}),
            (lambda: reader.ingest(rebuild=True), {second.id}),
        ):
            change()
            assert {hit.session_id for hit in reader.query("zebra", mode="keyword")} == expected


def test_refs_and_scores_outlast_a_rebuild_without_sources(history):
    sessions = [Claude().user(f"Why is zebra {n} slow?").run("make", f"zebra {n} timed out") for n in range(5)]
    before = ingested(history, *sessions).query("slow zebra")
    for session in sessions:
        session.path().unlink()
    history.ingest(rebuild=True)
    assert history.query("slow zebra") == before != []
