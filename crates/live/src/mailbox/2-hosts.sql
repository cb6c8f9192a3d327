-- For a message from another host: its id, and its label at the time.
ALTER TABLE messages ADD COLUMN from_host TEXT;
ALTER TABLE messages ADD COLUMN from_host_name TEXT;
-- 0 if it must wait for its recipient's next turn.
ALTER TABLE messages ADD COLUMN may_wake INTEGER NOT NULL DEFAULT 1;
CREATE INDEX by_host ON messages (from_host) WHERE from_host IS NOT NULL;

ALTER TABLE subscriptions ADD COLUMN target_host TEXT;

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
