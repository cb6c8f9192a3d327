-- Format 7, the first that was released.

-- One row for each session that baton wrote, and the session that it came from.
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

CREATE INDEX handoffs_by_source ON handoffs (source_agent, source_id);

-- One row for each signing key that the user trusts. Rows with one folded name are one contact.
CREATE TABLE contact_keys (
    fingerprint TEXT NOT NULL PRIMARY KEY,
    name        TEXT NOT NULL,
    -- The name in lower case. SQLite's own folding knows only ASCII.
    folded_name TEXT NOT NULL,
    card        TEXT NOT NULL,
    added_at    TEXT NOT NULL
) STRICT;

-- The checkpoint that a session was last packed as, or that it was resumed from.
CREATE TABLE checkpoints (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;

-- What a session has chosen: its name among running sessions, and whether other agents can see it.
CREATE TABLE labels (
    agent      TEXT NOT NULL,
    session_id TEXT NOT NULL,
    name       TEXT,
    is_private INTEGER NOT NULL,
    PRIMARY KEY (agent, session_id)
) STRICT;

-- The GitHub account of a contact. `has_card` is 0 if the keys are those that the account lists.
CREATE TABLE contact_accounts (
    folded_name TEXT NOT NULL PRIMARY KEY,
    login       TEXT NOT NULL,
    has_card    INTEGER NOT NULL
) STRICT;

-- Every message that has arrived. No row is deleted, so that none is accepted twice.
CREATE TABLE inbox_items (
    id     TEXT NOT NULL PRIMARY KEY,
    -- What its sender signed to tell it from all others, once that has been verified.
    proof  TEXT UNIQUE,
    -- JSON.
    record TEXT NOT NULL
) STRICT;

-- The commit up to which each inbox has been read.
CREATE TABLE inbox_cursors (
    inbox     TEXT NOT NULL PRIMARY KEY,
    commit_id TEXT NOT NULL
) STRICT;

-- Sends that were begun and whose end was not reported. `digest` is of the recipient and the content.
CREATE TABLE inbox_attempts (
    digest  TEXT NOT NULL PRIMARY KEY,
    id      TEXT NOT NULL,
    sent_at TEXT NOT NULL
) STRICT;

-- What the user's latest bundles for a contact hold, since only that contact can open them.
CREATE TABLE sealed_bundles (
    sha256 TEXT NOT NULL PRIMARY KEY,
    -- JSON.
    record TEXT NOT NULL
) STRICT;

-- In the next five tables, times are Unix milliseconds.

-- The hosts that are trusted now. `grants` and `addresses` are JSON.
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

CREATE TABLE invitations (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A hash of the secret, which is not kept.
    hash TEXT NOT NULL UNIQUE,
    offer TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    redeemed_by TEXT
) STRICT;

-- The codes that this host has joined with.
CREATE TABLE used_codes (
    hash TEXT PRIMARY KEY
) STRICT;

-- Hosts that were revoked, or removed from the team.
CREATE TABLE former_hosts (
    id TEXT PRIMARY KEY,
    ended_at INTEGER NOT NULL,
    -- No invitation up to this one lets it back.
    last_invitation INTEGER NOT NULL,
    -- 1 if not even a place in the team makes it trusted.
    is_blocked INTEGER NOT NULL
) STRICT;

-- The roster of a team that this host has left is kept, to tell its members so.
CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    roster BLOB NOT NULL,
    is_current INTEGER NOT NULL
) STRICT;

-- The store entries that baton signed, so that taking a signature away does not pass for never having had one.
CREATE TABLE store_signed (
    root       TEXT NOT NULL,
    -- PROJECT/FOLDER
    place      TEXT NOT NULL,
    session    TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (root, place)
) STRICT;
