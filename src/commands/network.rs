//! What the commands that link hosts share.
