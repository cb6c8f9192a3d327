//! Passing sessions through a git repository. `docs/inbox.md` describes its format.
//!
//! A message is a bundle, which proves its own sender, or a share link in opencode-handoff's format, for
//! which GitHub vouches. A check copies each to the [`ReceivedItems`], judges the copy, and only then removes it.

mod card;
mod check;
mod collect;
mod commit;
mod error;
mod files;
mod github;
mod host;
mod http;
mod init;
mod item;
mod judge;
mod layout;
mod legacy;
mod names;
mod parcel;
mod post;
mod problem;
mod repository;
mod send;
mod share;
mod shared_session;
mod shelf;
mod tiers;
mod tree;
mod verifier;

pub use card::Pinned;
pub use check::Checked;
pub use error::{Error, Warning};
pub use github::GitHubUser;
pub use host::{Accepted, HostSend, accept_from_host, kept_from_host};
pub use init::{InitPlan, Opened};
pub use item::{Item, ItemKind, ItemState};
pub use names::Login;
pub use parcel::{Packed, Packing, PreparedSend, SendInput, SendReceipt};
pub use post::InboxClient;
pub use problem::{FetchError, Problem};
pub use send::{InboxRoute, Sent};
pub use share::ShareLink;
pub use shelf::ReceivedItems;
pub use verifier::{VerifierFault, VerifierReport, verify};

/// Public for the fuzz targets alone.
pub mod parsers {
    pub use super::card::card_of;
    pub use super::github::{ApiResponse, Authorship, RepositoryFacts};
    pub use super::legacy::Trust;
    pub use super::names::{MessageName, Slug, is_git_url};
    pub use super::repository::main_branch;
    pub use super::share::Origins;
    pub use super::shared_session::export;
}

/// The largest bundle that goes through git, since GitHub refuses a larger file.
pub const MAX_MESSAGE_BYTES: u64 = 100 << 20;
