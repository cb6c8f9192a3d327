//! The only code that knows a vendor: where each agent keeps its sessions, how to read one, and how
//! to write one that it resumes.
//!
//! Each agent is one folder and one line in [`Agent::ALL`]. A folder supplies a stateless `decode`
//! from a record to its pieces, and a `Fold` that decides which pieces are on the live branch. The
//! `read` module runs the two for every purpose, and calls `decode` alone to load an event again.
//!
//! This crate is internal to baton and is not a public API.

mod agent;
mod claude;
mod codex;
mod error;
mod gemini;
mod generic;
pub mod install;
mod instructions;
mod json;
mod listings;
pub mod live;
pub mod neutral;
mod opencode;
mod patch;
mod pi;
mod privacy;
mod process;
mod read;
pub mod sample;
mod secrets;
mod shell;
mod side_file;
mod source;
mod sqlite;
mod tools;
mod walk;
mod write;

pub use agent::Agent;
pub use error::Error;
pub use generic::{LogKind, TurnLabel};
pub use json::lenient_json;
pub use listings::DirCache;
pub use privacy::Privacy;
pub use read::kept::{ArchivedLog, ArchivedSession, RawLog, SourceMetadata};
pub use read::survey::LogInventory;
pub use read::{Loader, Reading, Summary, Transcript};
pub use shell::AgentShell;
pub use source::{Discovery, Source};
pub use write::Written;

/// Differs between builds whose readers differ. Cursors and places are good for one value only.
pub const READERS_VERSION: &str = env!("READERS_VERSION");
