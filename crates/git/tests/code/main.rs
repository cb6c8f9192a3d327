//! The code state, between real git repositories.

#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "the tests play the system")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod limits;
mod receive;
mod refusals;
mod returning;
mod round_trip;
mod secrets;
mod support;
mod systems;
