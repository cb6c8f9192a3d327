-- Times are Unix milliseconds.

-- A direct message, or a feed event for one subscriber.
CREATE TABLE messages (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL,
    to_agent   TEXT NOT NULL,
    to_id      TEXT NOT NULL,
    -- Both null for a message from a terminal.
    from_agent TEXT,
    from_id    TEXT,
    from_name  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    text       TEXT NOT NULL,
    reply_to   TEXT,
    created_at INTEGER NOT NULL,
    -- How many messages, this one included, have followed each other since a person spoke.
    depth      INTEGER NOT NULL DEFAULT 0,
    redactions INTEGER NOT NULL DEFAULT 0,
    was_cut    INTEGER NOT NULL DEFAULT 0,
    -- For a digest or a gap: the events that it stands for.
    replies    INTEGER NOT NULL DEFAULT 0,
    tools      INTEGER NOT NULL DEFAULT 0,
    pushed_at  INTEGER,
    pushed_to  TEXT,
    detail     TEXT,
    seen_at    INTEGER,
    -- The fetch that took it, which gets it again if it is repeated.
    token      TEXT,
    UNIQUE (id, to_agent, to_id)
) STRICT;

CREATE INDEX unseen ON messages (to_agent, to_id) WHERE seen_at IS NULL;
CREATE INDEX by_recipient ON messages (to_agent, to_id, created_at);
CREATE INDEX by_sender ON messages (from_agent, from_id);
CREATE INDEX by_token ON messages (token) WHERE token IS NOT NULL;

CREATE TABLE sessions (
    agent        TEXT NOT NULL,
    id           TEXT NOT NULL,
    cwd          TEXT,
    pid          INTEGER,
    started      INTEGER,
    announced_at INTEGER,
    left_at      INTEGER,
    -- Of the latest direct message that it saw, and when this exchange began.
    depth        INTEGER NOT NULL DEFAULT 0,
    depth_since  INTEGER,
    -- The first event that its subscribers have not been given.
    next_event   INTEGER,
    -- How many tool results they have been given since the event before that.
    results      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (agent, id)
) STRICT;

CREATE TABLE subscriptions (
    agent        TEXT NOT NULL,
    id           TEXT NOT NULL,
    -- Null until a session with that id has been found.
    target_agent TEXT,
    target_id    TEXT NOT NULL,
    filter       TEXT NOT NULL,
    gaps         INTEGER NOT NULL DEFAULT 0,
    used_at      INTEGER NOT NULL,
    PRIMARY KEY (agent, id, target_id)
) STRICT;
