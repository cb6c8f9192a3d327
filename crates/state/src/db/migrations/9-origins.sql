-- A session that holds a private one's text although baton did not copy it from there: an agent's own
-- fork, or a copy of a subagent. It stays private with that one, also when that one's file is gone.
CREATE TABLE origins (
    agent        TEXT NOT NULL,
    session_id   TEXT NOT NULL,
    origin_agent TEXT NOT NULL,
    origin_id    TEXT NOT NULL,
    PRIMARY KEY (agent, session_id, origin_agent, origin_id)
) STRICT;
