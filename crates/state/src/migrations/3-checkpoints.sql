-- The checkpoint that a session was last packed as, or that it was resumed from.
CREATE TABLE checkpoints (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;
