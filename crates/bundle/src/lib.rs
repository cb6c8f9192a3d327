//! A session and its code as one signed file. `docs/bundles.md` describes the format.
//!
//! A bundle is checked by [`Bundle::open`] or [`verify`], whichever way it came.

mod draft;
mod error;
mod flaw;
pub mod handoff_json;
mod hashing;
mod manifest;
mod open;
mod sealed;
mod transcript;
mod unpack;
mod verdict;
mod write;

pub use draft::{Draft, NoCode, PackOptions};
pub use error::{BundleRefusal, Error};
pub use flaw::BundleDefect;
pub use manifest::{Digest, Link, Manifest, Recipient, Sender, SessionContents};
pub use open::{Bundle, is_bundle, verify};
pub use sealed::{CopyLabel, EncryptedCopy};
pub use verdict::{Signer, TrustStatus, Verdict};

/// The most that a bundle's parts may hold together.
const MAX_BYTES: u64 = 2 << 30;
