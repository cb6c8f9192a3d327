use std::io;
use std::path::PathBuf;

use baton_os::FileError;

use crate::MAX_NAME_CHARS;

/// No message repeats a card or a key file's content, which could be a private key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Card(#[from] CardError),
    #[error(
        "{what} must be one word of up to {} letters, digits and . _ - @ +, with a letter or digit first",
        MAX_NAME_CHARS
    )]
    BadName { what: &'static str },
    #[error("cannot make a key: {reason}")]
    Generate { reason: String },
    #[error("cannot use the key {}: {reason}", path.display())]
    BadKey { path: PathBuf, reason: String },
    #[error("{} is protected by a passphrase, and there is no terminal to ask on", path.display())]
    KeyLocked { path: PathBuf },
    #[error("the passphrase does not open {}", path.display())]
    WrongKeyPassphrase { path: PathBuf },
    #[error("ssh-agent did not sign with {}: {reason}", path.display())]
    SshAgent { path: PathBuf, reason: String },
    #[error("the signature does not match")]
    BadSignature,

    #[error("{name} is already a contact, with other keys ({fingerprint})")]
    NameTaken { name: String, fingerprint: String },
    #[error("this key already belongs to the contact {name}")]
    KeyTaken { name: String },
    #[error("no contact is named {name}")]
    NoContact { name: String },
    #[error("the stored card of {name} cannot be read")]
    BadContact { name: String },

    #[error("nothing can be encrypted to the key {fingerprint}, which only signs")]
    CannotReceive { fingerprint: String },
    #[error("the passphrase is empty")]
    EmptyPassphrase,
    #[error("cannot encrypt")]
    Seal(#[source] age::EncryptError),
    #[error("cannot read the encrypted file")]
    Read(#[source] io::Error),
    #[error("it is encrypted to someone else's key")]
    NotForYou,
    #[error("it is encrypted with a passphrase, and none was given")]
    NeedsPassphrase,
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    #[error("its passphrase has a work factor of {found}, and baton accepts up to {most}")]
    TooCostly { found: u8, most: u8 },
    #[error("its encryption is damaged")]
    Damaged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CardError {
    #[error("that is neither a card nor an SSH public key")]
    Unknown,
    #[error("that is a private key, which must stay with its owner")]
    Private,
    #[error("the card is cut short or mistyped")]
    Damaged,
    #[error("that is more than one card or key")]
    Several,
    #[error("it is not a valid Ed25519 key, P-256 key, or RSA key of at least 2048 bits")]
    Unsupported,
}
