-- Who a view came from, and who saw it. `crawler` is empty if its user agent named none.
ALTER TABLE views ADD COLUMN crawler TEXT NOT NULL DEFAULT '';
ALTER TABLE views ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE views ADD COLUMN standing TEXT NOT NULL DEFAULT 'unchecked';
ALTER TABLE views ADD COLUMN witness TEXT NOT NULL DEFAULT 'page';
ALTER TABLE inbox ADD COLUMN crawler TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox ADD COLUMN standing TEXT NOT NULL DEFAULT 'unchecked';
ALTER TABLE inbox ADD COLUMN witness TEXT NOT NULL DEFAULT 'page';

-- Requests by crawlers. Names come from the catalogue, so an hour has a few hundred rows at most.
CREATE TABLE traffic (
  site BIGINT NOT NULL,
  hour BIGINT NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  requests BIGINT NOT NULL,
  verified BIGINT NOT NULL,
  forged BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  disobedient BIGINT NOT NULL,
  PRIMARY KEY (site, hour, name, kind)
);

-- The same by path. Anyone can make paths up, so each day is trimmed.
CREATE TABLE traffic_pages (
  site BIGINT NOT NULL,
  day BIGINT NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL,
  requests BIGINT NOT NULL,
  verified BIGINT NOT NULL,
  forged BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  disobedient BIGINT NOT NULL,
  PRIMARY KEY (site, day, name, path)
);

-- A hash of each crawler's line that an access log has added, so that none is added twice.
CREATE TABLE log_lines (
  site BIGINT NOT NULL,
  day BIGINT NOT NULL,
  line BIGINT NOT NULL,
  PRIMARY KEY (site, day, line)
);

-- Sessions that were signed out before their time.
CREATE TABLE ended_sessions (
  id TEXT PRIMARY KEY,
  expiry BIGINT NOT NULL
);

-- Written and emptied, to learn whether a full disk has room again.
CREATE TABLE probe (filler TEXT NOT NULL);

-- Settled views become traffic. Their user agents were not kept, and sign 4 is `declared-bot`.
INSERT INTO traffic
SELECT site, began / 3600000,
       CASE WHEN (signs & 4) = 0 THEN 'Automated browser' ELSE 'unnamed' END,
       CASE WHEN (signs & 4) = 0 THEN 'agent' ELSE 'other' END,
       COUNT(*), 0, 0, 0, 0
FROM views WHERE visitor IS NULL GROUP BY 1, 2, 3, 4;

INSERT INTO traffic_pages
SELECT site, began / 86400000,
       CASE WHEN (signs & 4) = 0 THEN 'Automated browser' ELSE 'unnamed' END,
       substr(path, 1, 256), COUNT(*), 0, 0, 0, 0
FROM views WHERE visitor IS NULL GROUP BY 1, 2, 3, 4;
