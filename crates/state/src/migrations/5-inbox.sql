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
