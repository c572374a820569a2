-- The tools that a person has approved. A row's hash is that of its definition, which is JSON.
CREATE TABLE pins (hash TEXT PRIMARY KEY, name TEXT NOT NULL, definition TEXT NOT NULL) STRICT;
-- Says at once whether anything was ever pinned.
CREATE INDEX audit_pin ON audit (event) WHERE event = 'pin';
