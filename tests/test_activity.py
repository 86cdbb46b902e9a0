from datetime import UTC, datetime, timedelta

from transcripts import Claude

from sessionsearch.cli.activity import activity_picture


def session(days_ago, *, cwd="/work/shop", compactions=0):
    noon = datetime.now().replace(hour=12) - timedelta(days=days_ago)
    transcript = Claude(cwd=cwd, start=noon.astimezone(UTC).isoformat()).user("Go on.")
    for _ in range(compactions):
        transcript.compact()
    transcript.write()


def test_an_empty_store_has_no_picture(history):
    assert activity_picture(history) == ""


def test_sessions_are_drawn_on_their_days(history):
    for days_ago in (0, 0, 3):
        session(days_ago)
    history.ingest()
    line, axis, scale = activity_picture(history).split("\n")
    assert line.endswith("·▄··█")
    assert axis.endswith("today") and len(axis) == len(line)
    assert scale.strip() == "█ is 2 sessions in 1 day"


def test_years_of_history_fit_a_narrow_terminal(history):
    session(0)
    session(3000)
    history.ingest()
    picture = activity_picture(history)
    assert max(map(len, picture.split("\n"))) <= 80
    assert picture.split("\n")[0].count("█") == 2


def test_compactions_are_ranked_by_project_and_aligned(history):
    session(0, cwd="/work/商店", compactions=3)
    session(0, cwd="/work/quiet")
    for number in range(6):
        session(0, cwd=f"/work/tool{number}", compactions=1)
    history.ingest()
    lines = activity_picture(history).split("\n")[3:]
    assert lines[0] == "Compacted  商店   ■■■ 3"
    assert lines[1].endswith("  ■ 1")
    assert lines[-1].strip() == "and 2 in 2 other projects"


def test_projects_of_one_name_are_told_apart(history):
    session(0, cwd="/work/ada/cli", compactions=2)
    session(0, cwd="/work/bob/cli", compactions=1)
    history.ingest()
    assert activity_picture(history).split()[-6:] == ["ada/cli", "■■", "2", "bob/cli", "■", "1"]
