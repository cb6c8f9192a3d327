-- One row for each signing key that the user trusts. Rows with one folded name are one contact.
CREATE TABLE contact_keys (
    fingerprint TEXT NOT NULL PRIMARY KEY,
    name        TEXT NOT NULL,
    -- The name in lower case. SQLite's own folding knows only ASCII.
    folded_name TEXT NOT NULL,
    card        TEXT NOT NULL,
    added_at    TEXT NOT NULL
) STRICT;
