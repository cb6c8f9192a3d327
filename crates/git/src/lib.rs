//! The code that goes with a session: unpushed commits, and changes that are not committed.
//!
//! Both sides work on trees in a temporary repository. The sender's repository is only read, and the
//! receiver's is written only once everything has been rebuilt and checked there.
//!
//! [`run`] is the one way that baton runs git, and [`objects`] reads a repository with no working tree.

mod apply;
mod capture;
mod describe;
mod error;
mod lfs;
pub mod objects;
mod origins;
mod parts;
mod paths;
mod remote;
mod repo;
pub mod run;
mod state;
mod status;
mod summary;

pub use apply::{Applied, ApplyTarget, Arrival, Captured, Checkout, REPLACED, apply, inspect};
pub use capture::{capture, in_repository};
pub use describe::describe;
pub use error::Error;
pub use origins::{CommitHistory, DatedCommit, TracedFile, TracedLine};
pub use paths::quote;
pub use run::Version;
pub use state::{CodeState, Commit, LeftOut, LeftOutReason, LfsFile, ObjectFormat, PARTS};

/// Public for the fuzz targets alone.
pub mod parsers {
    pub use crate::objects::output::{changes, index, tree, worktrees};
    pub use crate::parts::header_len;
    pub use crate::paths::{is_safe, is_safe_link, show, unquote};
    pub use crate::remote::{is_same, without_credentials};
    pub use crate::status::CheckoutStatus;
}

/// The largest file that travels.
pub const MAX_FILE_BYTES: u64 = 10 << 20;
/// The most content that travels, before it is compressed or encoded.
pub const MAX_TOTAL_BYTES: u64 = 100 << 20;
/// The largest part that is accepted. A patch of very short lines is twice the size of its content.
pub const MAX_PART_BYTES: u64 = 3 * MAX_TOTAL_BYTES;
