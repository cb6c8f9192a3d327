//! Who the user is, whom they trust, and the signatures and encryption that rest on that.
//!
//! Both formats are standard, so that `ssh-keygen` and `age` can check baton's work. No other crate of
//! baton uses either library.
#![allow(
    deprecated,
    reason = "age prefers post-quantum keys, which do not fit a card and which age 1.2 cannot read"
)]

mod card;
mod contacts;
mod encryption;
mod error;
mod keys;
mod name;
mod own;
mod signature;
mod signing_key;

use std::path::Path;

pub use card::Card;
pub use contacts::{Added, Contact, Contacts};
pub use encryption::{Lock, decrypt, encrypt, is_encrypted};
pub use error::{CardError, Error};
pub use name::is_name;
pub use own::{Identity, OwnKeys};
pub use signature::{SigningKeyInfo, verify};

/// The most characters in the name of a user or a contact.
pub const MAX_NAME_CHARS: usize = 64;

/// What a passphrase is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassphraseRequest<'a> {
    /// The file that is being opened.
    File,
    /// The SSH key that the user named.
    Key(&'a Path),
}

/// Gets a passphrase, or `None` if there is nobody to ask. It is called only when one is needed.
pub type Ask<'a> = &'a mut dyn FnMut(PassphraseRequest<'_>) -> Option<String>;
