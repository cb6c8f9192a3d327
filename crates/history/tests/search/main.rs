//! Search and its index, on sessions in a temporary home.
#![allow(clippy::disallowed_types, reason = "the tests check Unix modes")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod agreement;
mod finding;
mod freshness;
mod home;
mod limits;
mod privacy;
mod ranking;
mod recovery;
mod relaxing;
