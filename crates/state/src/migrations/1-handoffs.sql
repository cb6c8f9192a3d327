-- One row for each session that baton wrote, and the session that it came from.
CREATE TABLE handoffs (
    target_agent TEXT NOT NULL,
    target_id    TEXT NOT NULL,
    source_agent TEXT NOT NULL,
    source_id    TEXT NOT NULL,
    -- Fingerprints of what was handed over, and of the copy as it read just after.
    sent         INTEGER NOT NULL,
    written      INTEGER NOT NULL,
    created_at   TEXT NOT NULL,
    PRIMARY KEY (target_agent, target_id)
) STRICT;

CREATE INDEX handoffs_by_source ON handoffs (source_agent, source_id);
