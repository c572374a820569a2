-- Traffic gains the requests that got 429, and the most pages in one minute.
--
-- It is also kept apart by what counted it, since a log, the proxy and a page may each count the
-- same request. `counter` is empty for the rows that are here already.
CREATE TABLE new_traffic (
  site BIGINT NOT NULL,
  hour BIGINT NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  counter TEXT NOT NULL,
  requests BIGINT NOT NULL,
  verified BIGINT NOT NULL,
  forged BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  disobedient BIGINT NOT NULL,
  slowed BIGINT NOT NULL,
  peak BIGINT NOT NULL,
  PRIMARY KEY (site, hour, name, kind, counter)
);
INSERT INTO new_traffic
SELECT site, hour, name, kind, '', requests, verified, forged, refused, disobedient, 0, 0
FROM traffic;
DROP TABLE traffic;
ALTER TABLE new_traffic RENAME TO traffic;

CREATE TABLE new_traffic_pages (
  site BIGINT NOT NULL,
  day BIGINT NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL,
  counter TEXT NOT NULL,
  requests BIGINT NOT NULL,
  verified BIGINT NOT NULL,
  forged BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  disobedient BIGINT NOT NULL,
  slowed BIGINT NOT NULL,
  peak BIGINT NOT NULL,
  PRIMARY KEY (site, day, name, path, counter)
);
INSERT INTO new_traffic_pages
SELECT site, day, name, path, '', requests, verified, forged, refused, disobedient, 0, 0
FROM traffic_pages;
DROP TABLE traffic_pages;
ALTER TABLE new_traffic_pages RENAME TO traffic_pages;
