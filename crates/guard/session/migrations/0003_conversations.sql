-- What the user typed in a conversation that a host has named, with secrets redacted.
CREATE TABLE words (task TEXT NOT NULL, words TEXT NOT NULL, at INTEGER NOT NULL) STRICT;
CREATE INDEX words_task ON words (task);
CREATE INDEX words_at ON words (at);

-- What a person has approved for the rest of such a conversation. A finding is JSON.
CREATE TABLE approvals (
    task TEXT NOT NULL,
    finding TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (task, finding)
) STRICT;

-- Questions that outlive the process that raised them. `about` is the hash of a call or a tool.
CREATE TABLE held (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    about TEXT NOT NULL,
    question TEXT NOT NULL,
    remedy TEXT NOT NULL,
    is_approved INTEGER NOT NULL DEFAULT 0,
    at INTEGER NOT NULL,
    UNIQUE (task, about)
) STRICT;

-- Allow rules that a person has added for one workspace. A rule is JSON.
CREATE TABLE project_rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    rule TEXT NOT NULL,
    UNIQUE (project, rule)
) STRICT;

-- The trusted tools of each MCP server.
CREATE TABLE server_pins (
    server TEXT NOT NULL,
    hash TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (server, hash)
) STRICT;
