//! What a copy holds, and what becomes of it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "../../../session/tests/common/mod.rs"]
mod common;
mod fitting;
mod foreign;
mod hops;
mod indexing;
mod limits;
