"""The tables of `archive.db`. docs/storage.md describes them; a change needs a migration."""

VERSION = 1

SCHEMA = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    session_id TEXT NOT NULL,  -- empty for a file about many sessions
    subagent TEXT NOT NULL,
    name TEXT NOT NULL,        -- stays the same when the file moves
    location TEXT NOT NULL,    -- its path under the agent's folder
    cwd TEXT NOT NULL,
    UNIQUE (session_id, agent, subagent, name)
);
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    data BLOB NOT NULL         -- one Zstandard frame with a checksum
);
CREATE INDEX blocks_of_file ON blocks (file);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    modified INTEGER NOT NULL, -- of the source, in nanoseconds
    machine TEXT NOT NULL,
    extents TEXT NOT NULL      -- JSON: the content as [block, start, length], in order
);
CREATE INDEX versions_of_file ON versions (file);
CREATE TABLE sources (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    version INTEGER REFERENCES versions ON DELETE CASCADE  -- NULL for a file that was passed over
) WITHOUT ROWID;
CREATE INDEX sources_of_version ON sources (version);
CREATE TABLE roots (path BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE places (
    machine TEXT NOT NULL,
    cwd TEXT NOT NULL,
    repository TEXT NOT NULL,
    worktree TEXT NOT NULL,
    remote TEXT NOT NULL,
    PRIMARY KEY (machine, cwd)
) WITHOUT ROWID;
CREATE TABLE notes (id TEXT PRIMARY KEY, created TEXT NOT NULL, project TEXT, text TEXT NOT NULL);
CREATE TABLE forgotten (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE withheld (  -- files kept out by the `exclude` setting, or until it is known whether it applies
    session_id TEXT NOT NULL,
    subagent TEXT NOT NULL,
    name TEXT NOT NULL,
    cwd TEXT NOT NULL,
    PRIMARY KEY (session_id, subagent, name)
) WITHOUT ROWID;
CREATE TABLE stale (  -- sessions that the index has yet to drop and read again
    session_id TEXT PRIMARY KEY
) WITHOUT ROWID;
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('id', lower(hex(randomblob(16))))
"""
