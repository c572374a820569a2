-- The latest beacon of each automated view. Times are Unix seconds.
CREATE TABLE views (
  site TEXT NOT NULL,
  view_id TEXT NOT NULL,
  seq BIGINT NOT NULL,
  first_seen BIGINT NOT NULL,
  notice TEXT NOT NULL,
  path TEXT NOT NULL,
  signs BIGINT NOT NULL,
  actions BIGINT NOT NULL,
  closed BIGINT NOT NULL,
  PRIMARY KEY (site, view_id)
);
CREATE INDEX views_by_time ON views (first_seen);
