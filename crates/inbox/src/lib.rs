//! Passes sessions between people through a git repository.
//!
//! A message is a bundle, which proves its own sender, or a share link in opencode-handoff's format, for
//! which GitHub vouches. [`PreparedSend`] sends a message. [`InboxClient::check`] copies each new message
//! to the [`ReceivedItems`], verifies the copy, and only then removes the message from the repository.

mod card;
mod client;
mod error;
mod github;
mod http;
mod init;
mod item;
mod layout;
mod names;
mod opencode_handoff;
mod problem;
mod receive;
mod repository;
mod send;

use std::path::Path;
use std::{fs, io};

use baton_os::FileError;

pub use card::{OfferedCard, Pinned};
pub use client::InboxClient;
pub use error::{Error, Warning};
pub use github::GitHubUser;
pub use init::{InitPlan, Opened};
pub use item::{Item, ItemKind};
pub use layout::setting_for;
pub use names::Login;
pub use opencode_handoff::share::ShareLink;
pub use opencode_handoff::verifier::{VerifierFault, VerifierReport, verify};
pub use problem::{FetchError, ItemState, Problem};
pub use receive::Checked;
pub use receive::from_host::{AcceptedFromHost, accept_from_host, kept_from_host};
pub use receive::received_items::ReceivedItems;
pub use send::prepared::{Packed, Packing, PreparedSend, SendInput, SendReceipt};
pub use send::to_host::HostSend;
pub use send::{InboxRoute, Sent};

/// Public for the fuzz targets alone.
pub mod parsers {
    pub use crate::card::card_of;
    pub use crate::github::{ApiResponse, Authorship, RepositoryFacts};
    pub use crate::names::{MessageName, Slug, is_git_url};
    pub use crate::opencode_handoff::settings::Trust;
    pub use crate::opencode_handoff::share::Origins;
    pub use crate::opencode_handoff::shared_session::export;
    pub use crate::repository::main_branch;
}

/// The largest bundle that goes through git, since GitHub refuses a larger file.
pub const MAX_MESSAGE_BYTES: u64 = 100 << 20;

fn remove_if_present(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(FileError::at("remove", path)(error)),
        _ => Ok(()),
    }
}
