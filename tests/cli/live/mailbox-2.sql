-- A mailbox of format 2. It never changes: every later release must read it.
BEGIN TRANSACTION;
CREATE TABLE hosts (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    pairing TEXT NOT NULL
) STRICT;
INSERT INTO "hosts" VALUES('abababababababababababababababababababababababababababababababab','desk','1');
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
    token      TEXT, from_host TEXT, from_host_name TEXT, may_wake INTEGER NOT NULL DEFAULT 1,
    UNIQUE (id, to_agent, to_id)
) STRICT;
INSERT INTO "messages" VALUES(1,'bm_1','claude','00000002-0000-4000-8000-000000000002','claude','00000001-0000-4000-8000-000000000001','kiln','direct','prices include tax',NULL,1772711000000,1,0,0,0,0,1772711000000,'7@7',NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "messages" VALUES(2,'bm_2','claude','00000002-0000-4000-8000-000000000002','claude','00000001-0000-4000-8000-000000000001','kiln','activity','Done',NULL,1772711000000,0,0,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "messages" VALUES(3,'bm_4','claude','00000001-0000-4000-8000-000000000001','pi','far','glaze','direct','fire at noon',NULL,1772711000000,1,0,0,0,0,NULL,NULL,NULL,NULL,NULL,'abababababababababababababababababababababababababababababababab','desk',0);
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
INSERT INTO "outbox" VALUES(1,'bm_3','abababababababababababababababababababababababababababababababab','desk','pi','far','claude','00000001-0000-4000-8000-000000000001','{"id":"bm_3","from":{"agent":"claude","id":"00000001-0000-4000-8000-000000000001"},"from_name":"kiln","to":{"agent":"pi","id":"far"},"text":"the glaze is ready","reply_to":null,"depth":1}','queued','it waits in the outbox for its host',1772711000000,0,0,1);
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
INSERT INTO "remote_sessions" VALUES('far','abababababababababababababababababababababababababababababababab','pi',NULL,1,1772711000000);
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
INSERT INTO "sessions" VALUES('claude','00000001-0000-4000-8000-000000000001','/work/kiln',NULL,NULL,1772711000000,NULL,0,NULL,2,0);
CREATE TABLE subscriptions (
    agent        TEXT NOT NULL,
    id           TEXT NOT NULL,
    target_agent TEXT,
    target_id    TEXT NOT NULL,
    filter       TEXT NOT NULL,
    gaps         INTEGER NOT NULL DEFAULT 0,
    used_at      INTEGER NOT NULL, target_host TEXT,
    PRIMARY KEY (agent, id, target_id)
) STRICT;
INSERT INTO "subscriptions" VALUES('claude','00000002-0000-4000-8000-000000000002','claude','00000001-0000-4000-8000-000000000001','{"window":5}',0,1772711000000,NULL);
CREATE INDEX unseen ON messages (to_agent, to_id) WHERE seen_at IS NULL;
CREATE INDEX by_recipient ON messages (to_agent, to_id, created_at);
CREATE INDEX by_sender ON messages (from_agent, from_id);
CREATE INDEX by_token ON messages (token) WHERE token IS NOT NULL;
CREATE INDEX by_host ON messages (from_host) WHERE from_host IS NOT NULL;
CREATE INDEX unsent ON outbox (host) WHERE letter IS NOT NULL;
CREATE INDEX outbox_by_sender ON outbox (from_agent, from_id);
COMMIT;
PRAGMA user_version = 2;
