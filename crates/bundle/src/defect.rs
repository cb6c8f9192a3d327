//! Why a file is refused as a bundle.

use baton_session::text::{one_line, printable};
use serde::{Deserialize, Serialize};

/// What is wrong with a file that is refused. The inbox stores it, so variants are only added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum BundleDefect {
    #[error("it is neither compressed with zstd nor encrypted with age")]
    OtherFormat,
    #[error("{}", baton_identity::Error::Damaged)]
    Encryption,
    #[error("it has too many entries")]
    TooManyEntries,
    #[error("it has data after its end")]
    TrailingData,
    #[error("an extended header changes an entry")]
    ExtendedHeader,
    #[error("its entry {0:?} is a link")]
    Link(String),
    #[error("its entry {0:?} is not a plain file")]
    NotPlain(String),
    #[error("its entry {0:?} is not listed")]
    Unknown(String),
    #[error("its entry {0:?} has a path that escapes the bundle")]
    Escapes(String),
    #[error("its entry {0:?} is under .git")]
    UnderGit(String),
    #[error("its entry {entry:?} is past the size limit of {} MiB", most >> 20)]
    TooLarge { entry: String, most: u64 },
    #[error("it has {0:?} twice")]
    Twice(String),
    #[error("the signature does not match the manifest")]
    Signature,
    #[error("{0} is missing")]
    Missing(String),
    #[error("{0} is not listed in the manifest")]
    Unlisted(String),
    #[error("{0} is not what was signed")]
    Changed(String),
    /// In the words of a parser, or of the system.
    #[error("{0}")]
    Unreadable(String),
}

impl BundleDefect {
    /// A parser quotes what it could not read, which is a stranger's text of any length.
    pub(crate) fn unreadable(words: &str) -> Self {
        Self::Unreadable(one_line(&printable(words), 300))
    }
}

/// Why nothing of a file can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BundleRefusal {
    #[error("it was damaged or tampered with: {0}")]
    Tampered(BundleDefect),
    /// It is something that baton never writes, whoever signed it.
    #[error("it is not a valid bundle: {0}")]
    Invalid(BundleDefect),
    #[error("it has the newer format {0}, and this baton knows formats up to {known}", known = crate::FORMAT)]
    Newer(u64),
    #[error("it is not addressed to you: it is encrypted to someone else's key")]
    NotForYou,
}
