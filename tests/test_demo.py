def test_the_demo_finds_things_brings_back_a_lost_fact_and_leaves_no_store(cli, home):
    searched, _, recovered = cli("demo").stdout.partition("$ sessionsearch recover")
    assert "database is locked (SQLITE_BUSY)" in searched
    assert "Never run migrations against the production database." in recovered
    assert not (home / "store").exists()
