//! Finding, reading and keeping sessions, on this machine or on a linked host.
