//! Continuing a session somewhere else.
//!
//! This crate is internal to baton and is not a public API.

pub mod bundle;
pub mod code;
mod error;
pub mod identity;
pub mod inbox;
mod lineage;
pub mod prune;
mod receive;
pub mod record;
mod resume;
pub mod scan;
pub mod store;
pub mod whereabouts;

pub use error::Error;
pub use lineage::{Relative, Relatives};
pub use receive::{Arrival, Readiness};
pub use resume::{How, Request, Resumed, resume};
