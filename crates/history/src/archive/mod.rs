//! Compressed copies of the agents' own records, which outlive the agents' clean-up.
//!
//! This is user data, and `docs/reference/archive.md` describes its format. Each session is one folder, whose
//! manifest is replaced in one step after its data is on disk. Writers take turns by a lock. Readers
//! take none and write nothing.

mod copy;
mod error;
mod expiry;
mod find;
mod forget;
mod frames;
mod layout;
mod manifest;
mod manifest_cache;
mod pack;
mod provisional;
mod report;
mod save;
mod select;
mod update;

pub use error::Error;
pub use expiry::expiry_warning;
pub use find::{ArchiveContents, Archived, list};
pub(crate) use find::{add_gone, named_copy};
pub use forget::{Forgetting, Forgotten};
pub use report::ArchiveReport;
pub use select::Selection;
pub use update::{before_cleanup, refresh, update};
