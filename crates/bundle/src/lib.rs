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

pub use draft::{Draft, NoCode, Order};
pub use error::{Error, Refusal};
pub use flaw::Flaw;
pub use manifest::{Contents, Digest, Link, Manifest, Recipient, Sender};
pub use open::{Bundle, is_bundle, verify};
pub use sealed::{Label, Sealed};
pub use verdict::{Signer, Status, Verdict};

/// The most that a bundle's parts may hold together.
const MAX_BYTES: u64 = 2 << 30;
