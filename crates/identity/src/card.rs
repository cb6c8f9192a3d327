//! A person's public keys on one line: `baton-card NAME: ssh-ed25519 AAAA… age1… sum:1a2b3c4d`.
//!
//! The line can be parsed with its white space removed, so no way of wrapping it does harm. The
//! sum finds slips of the hand. It proves nothing about who wrote the card.

use std::fmt;

use age::x25519;
use curve25519_dalek::MontgomeryPoint;
use ssh_key::{HashAlg, PublicKey};

use crate::signature::{fingerprint, is_supported, key_line};
use crate::{CardError, Error, name};

const MARK: &str = "baton-card";
const SUM: &str = "sum:";
const QUOTES: &str = "\"'`‘’“”\u{feff}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    /// What its owner calls themselves, which proves nothing. A plain SSH key may have none.
    pub name: String,
    signing: PublicKey,
    /// A plain SSH key has none.
    encryption: Option<String>,
}

impl Card {
    pub(crate) fn new(name: &str, signing: &PublicKey, encryption: Option<&x25519::Recipient>) -> Self {
        let signing = PublicKey::new(signing.key_data().clone(), "");
        Self { name: name.to_owned(), signing, encryption: encryption.map(ToString::to_string) }
    }

    /// Reads a card or an SSH public key, as it might be pasted from a chat or a mail.
    pub fn parse(text: &str) -> Result<Self, CardError> {
        if ["PRIVATE KEY", "AGE-SECRET-KEY-", "PuTTY-User-Key-File"].iter().any(|mark| text.contains(mark)) {
            return Err(CardError::Private);
        }
        let text = text.trim_matches(|c: char| c.is_whitespace() || QUOTES.contains(c));
        let words: Vec<&str> =
            text.split(|c: char| c.is_whitespace() || c == '>').filter(|word| !word.is_empty()).collect();
        let card = match words.concat().strip_prefix(MARK) {
            Some(rest) => Self::from_squeezed(rest)
                .ok_or_else(|| if rest.contains(MARK) { CardError::Several } else { CardError::Damaged })?,
            None => Self::from_ssh_words(&words)?,
        };
        if is_supported(&card.signing) { Ok(card) } else { Err(CardError::Unsupported) }
    }

    fn from_squeezed(text: &str) -> Option<Self> {
        let (body, given) = text.rsplit_once(SUM)?;
        let (name, keys) = body.split_once(':').filter(|(name, _)| name::is_name(name))?;
        // Bech32 has no `1` after its prefix, and every SSH key starts with three zero bytes.
        let (ssh, age) = keys.split_at(keys.rfind("age1")?);
        let (algorithm, blob) = ssh.split_at(ssh.find("AAAA")?);
        let signing = PublicKey::from_openssh(&format!("{algorithm} {blob}")).ok()?;
        let card = Self::new(name, &signing, Some(&age.parse().ok()?));
        (given == sum(body) && is_sound(age)).then_some(card)
    }

    fn from_ssh_words(words: &[&str]) -> Result<Self, CardError> {
        /// A key of 16,384 bits, wrapped at 40 columns.
        const MAX_PIECES: usize = 80;
        // What is left of a card that lost its start must not pass for a key with a comment.
        if words.iter().any(|word| word.starts_with(SUM) || word.parse::<x25519::Recipient>().is_ok()) {
            return Err(CardError::Damaged);
        }
        let is_algorithm = |word: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|start| word.starts_with(start));
        let (algorithm, rest) =
            words.split_first().filter(|(first, _)| is_algorithm(first)).ok_or(CardError::Unknown)?;
        // A key states its own length, so only one number of pieces makes a whole one.
        let whole = |pieces: usize| {
            let (blob, comment) = rest.split_at_checked(pieces)?;
            Some((PublicKey::from_openssh(&format!("{algorithm} {}", blob.concat())).ok()?, comment))
        };
        let (key, comment) = (1..=MAX_PIECES).find_map(whole).ok_or(CardError::Damaged)?;
        if comment.iter().any(|word| word.starts_with("AAAA")) {
            return Err(CardError::Several);
        }
        let comment = comment.join(" ");
        Ok(Self::new(if name::is_name(&comment) { &comment } else { "" }, &key, None))
    }

    /// Of the signing key, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        fingerprint(&self.signing)
    }

    /// `ssh-ed25519 AAAA…`, as an `allowed_signers` file wants it.
    pub fn signing_key(&self) -> String {
        key_line(&self.signing)
    }

    /// `age1…`, unless the card is a plain SSH key.
    pub fn encryption_key(&self) -> Option<&str> {
        self.encryption.as_deref()
    }

    /// Whether anything can be encrypted to it. A plain P-256 key only signs.
    pub fn can_receive(&self) -> bool {
        self.recipient().is_ok()
    }

    pub fn has_keys_of(&self, other: &Self) -> bool {
        self.signing == other.signing && self.encryption == other.encryption
    }

    pub(crate) fn recipient(&self) -> Result<Box<dyn age::Recipient>, Error> {
        let recipient: Option<Box<dyn age::Recipient>> = match &self.encryption {
            Some(key) => key.parse::<x25519::Recipient>().ok().map(|key| Box::new(key) as _),
            None => self.signing_key().parse::<age::ssh::Recipient>().ok().map(|key| Box::new(key) as _),
        };
        recipient.ok_or_else(|| Error::CannotReceive { fingerprint: self.fingerprint() })
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, signing) = (&self.name, self.signing_key());
        match &self.encryption {
            Some(encryption) => {
                let body = format!("{name}: {signing} {encryption}");
                write!(f, "{MARK} {body} {SUM}{}", sum(&body.replace(' ', "")))
            }
            None => f.write_str(format!("{signing} {name}").trim_end()),
        }
    }
}

/// A point of low order would give everyone the same shared secret, and age panics on one.
fn is_sound(age_key: &str) -> bool {
    let point =
        bech32::decode(age_key).ok().and_then(|(_, bytes)| bytes.try_into().ok()).map(MontgomeryPoint);
    point.is_some_and(|point| point.mul_clamped([1; 32]).to_bytes() != [0; 32])
}

fn sum(squeezed: &str) -> String {
    hex::encode(&HashAlg::Sha256.digest(squeezed.as_bytes())[..4])
}
