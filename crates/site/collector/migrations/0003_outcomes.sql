-- Whether a view was sent a list of contacts in the clear, and whether its notice was not the one
-- drawn for its visitor.
ALTER TABLE views ADD COLUMN contacts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE views ADD COLUMN undrawn BIGINT NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD COLUMN contacts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD COLUMN undrawn BIGINT NOT NULL DEFAULT 0;

ALTER TABLE visits ADD COLUMN contacts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE visits ADD COLUMN verified BIGINT NOT NULL DEFAULT 0;
