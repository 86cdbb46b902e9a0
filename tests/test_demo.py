import pytest


@pytest.mark.parametrize("has_model", [True, False])
def test_the_demo_finds_things_brings_back_a_lost_fact_and_leaves_nothing(cli, home, history, monkeypatch, has_model):
    history.ingest()
    monkeypatch.setenv("SESSIONSEARCH_HOME", str(home / "unused"))
    if not has_model:
        monkeypatch.setenv("XDG_CACHE_HOME", str(home / "unused"))
    done = cli("demo")
    searched, _, recovered = done.stdout.partition("$ sessionsearch recover")
    assert "charged twice" in searched
    assert "database is locked (SQLITE_BUSY)" in searched
    assert "Never run migrations against the production database." in recovered
    assert ("by keyword alone" in done.stderr) != has_model
    assert not (home / "unused").exists()
