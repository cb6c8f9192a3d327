//! Continuing a session somewhere else.
//!
//! This crate is internal to baton and is not a public API.

pub mod code;
mod error;
pub mod identity;
mod lineage;
pub mod record;
mod resume;

pub use error::Error;
pub use lineage::{Lineage, Relative};
pub use resume::{How, Request, Resumed, resume};
