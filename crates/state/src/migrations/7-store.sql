-- The handoffs that baton signed, so that taking a signature away does not pass for never having had one.
CREATE TABLE store_signed (
    root       TEXT NOT NULL,
    -- PROJECT/FOLDER
    place      TEXT NOT NULL,
    session    TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (root, place)
) STRICT;
