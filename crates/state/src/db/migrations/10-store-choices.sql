-- Whether the user wants entries written to a store that a project's own files name.
CREATE TABLE store_choices (
    root       TEXT PRIMARY KEY,
    is_allowed INTEGER NOT NULL
) STRICT;
