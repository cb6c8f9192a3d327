//! Finding sessions across every agent.
//!
//! This crate is internal to baton and is not a public API.

mod catalog;
mod error;
mod filter;
mod resolve;

pub use catalog::{Catalog, Listed};
pub use error::Error;
pub use filter::{Filter, Project};
pub use resolve::{newest_here, resolve, subagent_changes, subagents};
