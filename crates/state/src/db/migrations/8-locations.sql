-- A copy's closing note says what it was made from.
ALTER TABLE handoffs DROP COLUMN sent;
ALTER TABLE handoffs DROP COLUMN written;

-- The process that baton last opened a session in.
CREATE TABLE windows (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    pid        INTEGER NOT NULL,
    started    INTEGER NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;

-- A session that went to another of the user's machines, and the state of its work when it did.
CREATE TABLE departures (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    work_mark  TEXT NOT NULL,
    host       TEXT NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;
