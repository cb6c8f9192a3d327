//! Finding sessions across every agent.
//!
//! This crate is internal to baton and is not a public API.

pub mod archive;
pub mod blame;
mod catalog;
mod error;
mod family;
mod filter;
mod index;
mod project;
mod resolve;
mod search;
pub mod shared;
mod task;
pub mod usage;

pub use catalog::{Catalog, Listed};
pub use error::Error;
pub use family::{open, open_with_secrets, subagent_changes, subagents, top_level};
pub use filter::Filter;
pub use index::{Index, IndexFault, IndexReport, Progress, Skipped};
pub use project::{Project, project_name};
pub use resolve::resolve;
pub use search::{
    Cancellation, ChangedFile, Field, Hit, MAX_WORDS, Match, Query, RelaxedQuery, Results, SearchRequest,
    Snippet,
};
pub use task::{Task, Tasks, place_in_task};
