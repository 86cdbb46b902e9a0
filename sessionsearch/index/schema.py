"""The tables of `index.db`."""

VERSION = 3
"""Raise it whenever these tables or what readers produce change: the index is then rebuilt."""

TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

SCHEMA = f"""
CREATE TABLE threads (  -- a session, or one of its subagents
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    subagent TEXT NOT NULL,
    agent TEXT NOT NULL,
    machine TEXT NOT NULL,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    cwd TEXT NOT NULL,
    remote TEXT NOT NULL,
    branch TEXT NOT NULL,
    title TEXT NOT NULL,
    title_rank INTEGER NOT NULL,
    parent TEXT NOT NULL,
    started TEXT,
    ended TEXT,
    events INTEGER NOT NULL,
    prompts INTEGER NOT NULL,
    compactions INTEGER NOT NULL,
    length INTEGER NOT NULL,  -- positions taken so far, see ids.py
    UNIQUE (session_id, subagent)
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    ref INTEGER NOT NULL UNIQUE,
    key TEXT NOT NULL,
    call TEXT NOT NULL,
    timestamp TEXT,
    branch TEXT NOT NULL,
    dropped_by INTEGER,
    abandoned INTEGER NOT NULL
);
CREATE TABLE bodies (id INTEGER PRIMARY KEY, details BLOB NOT NULL, text NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, event INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(
    text, content='', contentless_delete=1, detail=none, tokenize="porter {TOKENIZER}"
);
INSERT INTO words (words, rank) VALUES ('hashsize', 32000000);
CREATE TABLE touched (thread INTEGER, path TEXT, PRIMARY KEY (thread, path)) WITHOUT ROWID;
CREATE TABLE embeddings (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE unembedded (id INTEGER PRIMARY KEY);
CREATE TABLE streams (  -- how far each archived version has been read
    version INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    position INTEGER NOT NULL,
    line INTEGER NOT NULL,
    bad_lines INTEGER NOT NULL
);
CREATE TABLE states (version INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID
"""
