//! Running sessions, and the messages between them.
