-- Format 2, the first that was released. Times are Unix milliseconds.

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
    token      TEXT,
    -- For a message from another host: that host's id, and its label at the time.
    from_host  TEXT,
    from_host_name TEXT,
    -- 0 if the message must wait for its recipient's next turn.
    may_wake   INTEGER NOT NULL DEFAULT 1,
    UNIQUE (id, to_agent, to_id)
) STRICT;

CREATE INDEX unseen ON messages (to_agent, to_id) WHERE seen_at IS NULL;
CREATE INDEX by_recipient ON messages (to_agent, to_id, created_at);
CREATE INDEX by_sender ON messages (from_agent, from_id);
CREATE INDEX by_token ON messages (token) WHERE token IS NOT NULL;
CREATE INDEX by_host ON messages (from_host) WHERE from_host IS NOT NULL;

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
    target_host  TEXT,
    PRIMARY KEY (agent, id, target_id)
) STRICT;

-- The pairing that each host's rows belong to. They end with it.
CREATE TABLE hosts (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    pairing TEXT NOT NULL
) STRICT;

-- Direct messages for other hosts.
CREATE TABLE outbox (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    host       TEXT NOT NULL,
    host_name  TEXT NOT NULL,
    to_agent   TEXT NOT NULL,
    to_id      TEXT NOT NULL,
    from_agent TEXT,
    from_id    TEXT,
    -- What is to be sent, as JSON. Null once the host has stored or refused it.
    letter     TEXT,
    -- As the host last said.
    state      TEXT NOT NULL DEFAULT 'queued',
    detail     TEXT,
    created_at INTEGER NOT NULL,
    redactions INTEGER NOT NULL,
    was_cut    INTEGER NOT NULL,
    -- 1 while that host may answer the sender, whatever its grants.
    is_open    INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE INDEX unsent ON outbox (host) WHERE letter IS NOT NULL;
CREATE INDEX outbox_by_sender ON outbox (from_agent, from_id);

-- The sessions that other hosts have shown, or that have written to this one.
CREATE TABLE remote_sessions (
    id        TEXT NOT NULL,
    host      TEXT NOT NULL,
    agent     TEXT NOT NULL,
    -- As JSON. Null if it is not in the host's latest list.
    listing   TEXT,
    has_sent  INTEGER NOT NULL DEFAULT 0,
    heard_at  INTEGER NOT NULL,
    PRIMARY KEY (id, host, agent)
) STRICT;
