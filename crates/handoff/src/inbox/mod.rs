//! Sending and receiving through a git repository.
