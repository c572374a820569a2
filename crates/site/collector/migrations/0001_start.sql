-- One schema serves SQLite and PostgreSQL. Times are Unix milliseconds, and days and hours count from 1970, UTC.
-- A released migration is never edited: its checksum is in every user's database.

CREATE TABLE sites (
  id BIGINT PRIMARY KEY,
  origin TEXT NOT NULL UNIQUE,
  -- JSON: the notices and the bandit.
  learner TEXT NOT NULL,
  snapshot TEXT NOT NULL
);

-- Every snapshot that a page may still report under.
CREATE TABLE snapshots (
  id TEXT PRIMARY KEY,
  json TEXT NOT NULL,
  published BIGINT NOT NULL
);

-- The latest beacon of each automated view.
CREATE TABLE views (
  site BIGINT NOT NULL,
  id TEXT NOT NULL,
  seq BIGINT NOT NULL,
  first_seen BIGINT NOT NULL,
  last_seen BIGINT NOT NULL,
  began BIGINT NOT NULL,
  -- Salted hashes. Both are erased when the view's visit settles.
  visitor BIGINT,
  source BIGINT,
  snapshot TEXT NOT NULL,
  notice TEXT NOT NULL,
  path TEXT NOT NULL,
  signs BIGINT NOT NULL,
  signs_at_load BIGINT NOT NULL,
  actions BIGINT NOT NULL,
  PRIMARY KEY (site, id)
);
CREATE INDEX views_by_time ON views (site, first_seen);
CREATE INDEX open_views ON views (site, visitor, first_seen) WHERE visitor IS NOT NULL;

-- Beacons on their way into `views`. Only SQLite uses it.
CREATE TABLE inbox AS SELECT * FROM views;

-- Settled visits, each under the id of its first view.
CREATE TABLE visits (
  site BIGINT NOT NULL,
  began BIGINT NOT NULL,
  id TEXT NOT NULL,
  snapshot TEXT NOT NULL,
  notice TEXT NOT NULL,
  path TEXT NOT NULL,
  signs BIGINT NOT NULL,
  views BIGINT NOT NULL,
  continued BIGINT NOT NULL,
  counted BIGINT NOT NULL,
  PRIMARY KEY (site, began, id)
);

-- Sums over `visits`, so that the dashboard's cost does not grow with their number.
CREATE TABLE tallies (
  site BIGINT NOT NULL,
  kind TEXT NOT NULL,
  day BIGINT NOT NULL,
  name TEXT NOT NULL,
  total BIGINT NOT NULL,
  PRIMARY KEY (site, kind, day, name)
);

-- Sources that have had their one counted visit of the day.
CREATE TABLE counted_sources (
  source BIGINT PRIMARY KEY,
  day BIGINT NOT NULL
);

CREATE TABLE salts (
  day BIGINT PRIMARY KEY,
  salt TEXT NOT NULL
);
