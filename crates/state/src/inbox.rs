//! What the inbox remembers.
