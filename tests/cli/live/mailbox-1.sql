-- A mailbox of format 1. It never changes: every later release must read it.

CREATE TABLE messages (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL,
    to_agent   TEXT NOT NULL,
    to_id      TEXT NOT NULL,
    from_agent TEXT,
    from_id    TEXT,
    from_name  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    text       TEXT NOT NULL,
    reply_to   TEXT,
    created_at INTEGER NOT NULL,
    depth      INTEGER NOT NULL DEFAULT 0,
    redactions INTEGER NOT NULL DEFAULT 0,
    was_cut    INTEGER NOT NULL DEFAULT 0,
    replies    INTEGER NOT NULL DEFAULT 0,
    tools      INTEGER NOT NULL DEFAULT 0,
    pushed_at  INTEGER,
    pushed_to  TEXT,
    detail     TEXT,
    seen_at    INTEGER,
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
    depth        INTEGER NOT NULL DEFAULT 0,
    depth_since  INTEGER,
    next_event   INTEGER,
    results      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (agent, id)
) STRICT;

CREATE TABLE subscriptions (
    agent        TEXT NOT NULL,
    id           TEXT NOT NULL,
    target_agent TEXT,
    target_id    TEXT NOT NULL,
    filter       TEXT NOT NULL,
    gaps         INTEGER NOT NULL DEFAULT 0,
    used_at      INTEGER NOT NULL,
    PRIMARY KEY (agent, id, target_id)
) STRICT;

INSERT INTO messages VALUES
    (1, 'bm_1', 'claude', '00000002-0000-4000-8000-000000000002', 'claude', '00000001-0000-4000-8000-000000000001',
     'kiln', 'direct', 'prices include tax', NULL, 1772711000000, 1, 0, 0, 0, 0, 1772711000000, '7@7', NULL, NULL, NULL),
    (2, 'bm_2', 'claude', '00000002-0000-4000-8000-000000000002', 'claude', '00000001-0000-4000-8000-000000000001',
     'kiln', 'activity', 'Done', NULL, 1772711000000, 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sessions VALUES ('claude', '00000001-0000-4000-8000-000000000001', '/work/kiln', NULL, NULL, 1772711000000, NULL, 0, NULL, 2, 0);
INSERT INTO subscriptions VALUES
    ('claude', '00000002-0000-4000-8000-000000000002', 'claude', '00000001-0000-4000-8000-000000000001', '{"window":5}', 0, 1772711000000);
PRAGMA user_version = 1;
