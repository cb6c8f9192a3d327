//! The code state, between real git repositories.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod limits;
mod receive;
mod refusals;
mod returning;
mod round_trip;
mod secrets;
mod support;
