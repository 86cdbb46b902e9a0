def test_the_demo_finds_things_and_leaves_no_store(cli, home):
    output = cli("demo").stdout
    assert "database is locked (SQLITE_BUSY)" in output
    assert "lost to compaction" in output
    assert not (home / "store").exists()
