BEGIN TRANSACTION;
CREATE TABLE checkpoints (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;
INSERT INTO "checkpoints" VALUES('pi','01a2adfd-df26-7797-a35b-abdf790e5c9a','66d8bdcc-927f-4399-8da7-b05eee729f18-f0ef3636b477');
CREATE TABLE contact_accounts (
    folded_name TEXT NOT NULL PRIMARY KEY,
    login       TEXT NOT NULL,
    has_card    INTEGER NOT NULL
) STRICT;
CREATE TABLE contact_keys (
    fingerprint TEXT NOT NULL PRIMARY KEY,
    name        TEXT NOT NULL,
    -- The name in lower case. SQLite's own folding knows only ASCII.
    folded_name TEXT NOT NULL,
    card        TEXT NOT NULL,
    added_at    TEXT NOT NULL
) STRICT;
INSERT INTO "contact_keys" VALUES('SHA256:a4t7LZGtokpx7G/HvOR7iLTBJGRNXe1JzuMZUehlOaQ','lena','lena','baton-card laptop: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDI7AN7dIUpf50nTWwg9fPPcxWwQLxm3h/jeOf0GG3ti age1wpa75zzqxednuzj3xx9t7m0gxraa735g5t4jdwfhrcxuwvxfhy0qwr6ych sum:adb503b9','2026-12-25T16:17:03.015482351Z');
CREATE TABLE former_hosts (
    id TEXT PRIMARY KEY,
    ended_at INTEGER NOT NULL,
    -- No invitation up to this one lets it back.
    last_invitation INTEGER NOT NULL,
    -- 1 if not even a place in the team makes it trusted.
    is_blocked INTEGER NOT NULL
) STRICT;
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
INSERT INTO "handoffs" VALUES('pi','01a2adfd-df26-7797-a35b-abdf790e5c9a','claude','7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6',-98887816586287352,5360325749012960434,'2026-12-25T16:17:05.836705452Z');
INSERT INTO "handoffs" VALUES('gemini','bec9d946-e985-43f8-aafc-890319ee9908','claude','7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6',8102780133918302546,6736840009596063250,'2026-12-25T16:17:05.912975965Z');
CREATE TABLE hosts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    pairing TEXT NOT NULL,
    grants TEXT NOT NULL,
    -- The fingerprint of the key that signs its bundles.
    signer TEXT,
    -- 0 if it is trusted only as a member of the team.
    is_paired INTEGER NOT NULL DEFAULT 1,
    addresses TEXT NOT NULL DEFAULT '[]'
) STRICT;
INSERT INTO "hosts" VALUES('796bda861349cca1343f1744dd7ee92cf346ff92182608590af8d22e93c1f5b4','laptop','71221bf60215d600973c40061d01473d','{"projects":["/"],"wake":true,"history":["claude","codex","gemini","opencode","pi"],"lookback_days":null,"full_history":true,"mine":true}','SHA256:a4t7LZGtokpx7G/HvOR7iLTBJGRNXe1JzuMZUehlOaQ',1,'["127.0.0.1:7402"]');
CREATE TABLE inbox_attempts (
    digest  TEXT NOT NULL PRIMARY KEY,
    id      TEXT NOT NULL,
    sent_at TEXT NOT NULL
) STRICT;
CREATE TABLE inbox_cursors (
    inbox     TEXT NOT NULL PRIMARY KEY,
    commit_id TEXT NOT NULL
) STRICT;
CREATE TABLE inbox_items (
    id     TEXT NOT NULL PRIMARY KEY,
    -- What its sender signed to tell it from all others, once that has been verified.
    proof  TEXT UNIQUE,
    -- JSON.
    record TEXT NOT NULL
) STRICT;
INSERT INTO "inbox_items" VALUES('108e5c0746d3e3c2','bundle SHA256:a4t7LZGtokpx7G/HvOR7iLTBJGRNXe1JzuMZUehlOaQ 66d8bdcc-927f-4399-8da7-b05eee729f18','{"id":"108e5c0746d3e3c2","kind":"bundle","via":"laptop","host_id":"796bda861349cca1343f1744dd7ee92cf346ff92182608590af8d22e93c1f5b4","received_at":"2026-12-25T16:17:05.480949826Z","problem":null,"claimed_sender":null,"sent_at":"2026-12-25T16:17:05.346724561Z","fingerprint":"SHA256:a4t7LZGtokpx7G/HvOR7iLTBJGRNXe1JzuMZUehlOaQ","from":"lena","title":"Tide times off by an hour","note":"Over to you","url":null,"bytes":2929,"file":null,"evidence":null,"is_dropped":false,"is_announced":false}');
CREATE TABLE invitations (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A hash of the secret, which is not kept.
    hash TEXT NOT NULL UNIQUE,
    offer TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    redeemed_by TEXT
) STRICT;
INSERT INTO "invitations" VALUES(1,'61b3ce8ba2c5566fc8144e068c158c55e0521710f053ba435d225c115d363597','{"grants":{"projects":["/"],"wake":true,"history":["claude","codex","gemini","opencode","pi"],"lookback_days":null,"full_history":true,"mine":true},"name":null,"team":null}',1798216023114,'796bda861349cca1343f1744dd7ee92cf346ff92182608590af8d22e93c1f5b4');
CREATE TABLE labels (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    name       TEXT,
    is_private INTEGER NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;
CREATE TABLE sealed_bundles (
    sha256 TEXT NOT NULL PRIMARY KEY,
    -- JSON.
    record TEXT NOT NULL
) STRICT;
CREATE TABLE store_signed (
    root       TEXT NOT NULL,
    -- PROJECT/FOLDER
    place      TEXT NOT NULL,
    session    TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (root, place)
) STRICT;
INSERT INTO "store_signed" VALUES('/home/desk/.local/share/baton/store','tides/7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6','7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6','2026-12-25T16:17:05.991Z');
CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    roster BLOB NOT NULL,
    is_current INTEGER NOT NULL
) STRICT;
INSERT INTO "teams" VALUES('d0052a5cee9bfddb5759eb91bd9c9906f873f761022894401cfca5e0a996ae04',X'0101470007686172626F75723CD6C38ADA058CD70F2FBAD736104A5A2DA78749600B294EAA8622F309BE2804046465736B0101007F000001E9391EEAF52676F186930CE2F2BBAFB904E340F44899D9F89D7BBC3E925687C5564BC744803F74534DA1DD902D4ED827F2C0FA9BA3C9CE22A8F4FE3ED40C830891C69E0E4582A4BB6D8FE7815C6994750A4601',1);
CREATE TABLE used_codes (
    hash TEXT PRIMARY KEY
) STRICT;
CREATE INDEX handoffs_by_source ON handoffs (source_agent, source_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('invitations',1);
COMMIT;
PRAGMA user_version = 7;
