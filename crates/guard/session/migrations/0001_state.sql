-- Each hash covers its own row and the hash before it.
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    task TEXT NOT NULL,
    event TEXT NOT NULL,
    subject TEXT NOT NULL,
    verdict TEXT NOT NULL,
    rule TEXT NOT NULL,
    detail TEXT NOT NULL,
    hash TEXT NOT NULL
) STRICT;
CREATE INDEX audit_task ON audit (task);
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

-- Holds a row while the panic stop is on.
CREATE TABLE panic (only INTEGER PRIMARY KEY CHECK (only = 1)) STRICT;

CREATE TABLE skills (hash TEXT PRIMARY KEY) STRICT;
