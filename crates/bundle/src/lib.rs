//! A session and its code as one signed file: a tar, compressed with zstd and perhaps encrypted with age.
//!
//! [`Draft`] makes a bundle. [`Bundle::open`] or [`verify`] checks one, whichever way it came.

mod defect;
mod error;
pub mod handoff_json;
mod hashing;
mod manifest;
mod open;
mod pack;

pub use defect::{BundleDefect, BundleRefusal};
pub use error::Error;
pub use hashing::Sha256Writer;
pub use manifest::{Digest, Link, Manifest, Recipient, Sender, SessionContents};
pub use open::{Bundle, Signer, TrustStatus, Verdict, is_bundle, verify};
pub use pack::{CopyContents, Draft, EncryptedCopy, NoCode, PackOptions};

/// The newest format of a manifest, which is the one that is written.
const FORMAT: u64 = 1;
/// The most that a bundle's parts may hold together.
const MAX_BYTES: u64 = 2 << 30;
