//! The code that goes with a session: unpushed commits, and changes that are not committed.
//!
//! Both sides work on trees in a scratch repository. The sender's repository is only read, and the
//! receiver's is written only once everything has been rebuilt and checked there.

mod apply;
mod branch;
mod capture;
mod error;
mod history;
mod incoming;
mod inspect;
mod interrupted;
mod obstacles;
pub mod output;
mod parts;
mod paths;
mod received;
mod remote;
mod replacement;
mod repo;
pub mod run;
mod scratch;
mod screen;
mod state;
mod status;
mod summary;
mod switch;

pub use apply::{Applied, ApplyTarget, apply};
pub use capture::{capture, in_repository};
pub use error::Error;
pub use inspect::{Checkout, inspect};
pub use parts::{PARTS, describe};
pub use paths::quote;
pub use received::OwnWork;
pub use state::{CodeState, Commit, LeftOut, LeftOutReason, ObjectFormat};
pub use switch::REPLACED;

/// Public for the fuzz targets alone.
pub mod parsers {
    pub use super::output::{changes, index, tree, worktrees};
    pub use super::parts::header_len;
    pub use super::paths::{is_safe, is_safe_link, show, unquote};
    pub use super::remote::{is_same, without_credentials};
    pub use super::status::CheckoutStatus;
}

/// The largest file that travels.
pub const MAX_FILE_BYTES: u64 = 10 << 20;
/// The most content that travels, before it is compressed or encoded.
pub const MAX_TOTAL_BYTES: u64 = 100 << 20;
/// The largest part that is accepted. A patch of very short lines is twice the size of its content.
pub const MAX_PART_BYTES: u64 = 3 * MAX_TOTAL_BYTES;
