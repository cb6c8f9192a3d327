-- Linked hosts. `grants` is JSON.
CREATE TABLE hosts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    pairing TEXT NOT NULL,
    grants TEXT NOT NULL
) STRICT;
