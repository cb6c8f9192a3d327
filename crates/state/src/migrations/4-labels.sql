-- What a session has chosen: its name among running sessions, and whether other agents can see it.
CREATE TABLE labels (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    name       TEXT,
    is_private INTEGER NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;
