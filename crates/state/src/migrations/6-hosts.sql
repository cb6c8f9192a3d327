-- Times are Unix milliseconds.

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
