//! Streaming encryption in the age format.

use std::io::{BufReader, Cursor, Read, Write};

use age::stream::StreamWriter;
use age::{DecryptError, Decryptor, EncryptError, Encryptor, scrypt};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use baton_state::{Env, Settings};
use ssh_key::{HashAlg, PublicKey};

use crate::{Ask, Card, Error, PassphraseRequest, keys, own};

const MAGIC: &[u8] = b"age-encryption.org/";
/// scrypt takes 2^N KiB: 64 MiB, which is half of what packing may use.
const WORK_FACTOR: u8 = 16;
/// 256 MiB, which is what the `age` tool chooses.
const MAX_WORK_FACTOR: u8 = 18;
/// Room for over 300 cards. age would parse a header of any length, in quadratic time.
const MAX_HEADER_BYTES: u64 = 32 * 1024;

/// What opens an encrypted file.
#[derive(Clone, Copy)]
pub enum Lock<'a> {
    /// The key of any one of these.
    Cards(&'a [&'a Card]),
    Passphrase(&'a str),
}

/// The output is whole only after [`StreamWriter::finish`].
pub fn encrypt<W: Write>(lock: Lock<'_>, writer: W) -> Result<StreamWriter<W>, Error> {
    let recipients: Vec<Box<dyn age::Recipient>> = match lock {
        Lock::Cards(cards) => cards.iter().map(|card| card.recipient()).collect::<Result<_, _>>()?,
        Lock::Passphrase("") => return Err(Error::EmptyPassphrase),
        Lock::Passphrase(passphrase) => {
            let mut recipient = scrypt::Recipient::new(passphrase.into());
            recipient.set_work_factor(WORK_FACTOR);
            vec![Box::new(recipient)]
        }
    };
    let encryptor = Encryptor::with_recipients(recipients.iter().map(Box::as_ref)).map_err(Error::Seal)?;
    encryptor.wrap_output(writer).map_err(|error| Error::Seal(EncryptError::Io(error)))
}

/// Whether a file is encrypted, given at least its first 19 bytes.
pub fn is_encrypted(first_bytes: &[u8]) -> bool {
    first_bytes.starts_with(MAGIC)
}

/// Opens an encrypted file with the user's keys or a passphrase. Nothing is written.
///
/// Damage past the header shows while reading, as `InvalidData` or `UnexpectedEof`, so the content
/// is known to be whole only once it has been read to its end.
pub fn decrypt<R: Read>(
    env: &Env,
    settings: &Settings,
    mut reader: R,
    ask: Ask<'_>,
) -> Result<impl Read + use<R>, Error> {
    let mut start = Vec::new();
    reader.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut start).map_err(Error::Read)?;
    let header = String::from_utf8_lossy(&start).split_once("\n--- ").ok_or(Error::Damaged)?.0.to_owned();
    // With the line of the header's MAC ended too, age reads no further than this.
    if start.iter().skip(header.len() + 1).all(|byte| *byte != b'\n') {
        return Err(Error::Damaged);
    }
    let decryptor = Decryptor::new_buffered(BufReader::new(Cursor::new(start).chain(reader)))
        .map_err(|_| Error::Damaged)?;

    let has_passphrase = decryptor.is_scrypt();
    let identities = if has_passphrase {
        let mut identity =
            scrypt::Identity::new(ask(PassphraseRequest::File).ok_or(Error::NeedsPassphrase)?.into());
        identity.set_max_work_factor(MAX_WORK_FACTOR);
        vec![Box::new(identity) as _]
    } else {
        identities(env, settings, &header, ask)?
    };
    decryptor.decrypt(identities.iter().map(Box::as_ref)).map_err(|error| match error {
        DecryptError::NoMatchingKeys => Error::NotForYou,
        DecryptError::DecryptionFailed if has_passphrase => Error::WrongPassphrase,
        DecryptError::ExcessiveWork { required, .. } => {
            Error::TooCostly { found: required, most: MAX_WORK_FACTOR }
        }
        _ => Error::Damaged,
    })
}

/// An SSH key is unlocked only if the header names it, so nobody types a passphrase in vain.
fn identities(
    env: &Env,
    settings: &Settings,
    header: &str,
    ask: Ask<'_>,
) -> Result<Vec<Box<dyn age::Identity>>, Error> {
    let mut identities: Vec<Box<dyn age::Identity>> = Vec::new();
    identities.extend(keys::encryption(env)?.map(|key| Box::new(key) as _));
    if header.contains("\n-> ssh-") {
        for key in own::current_keys(env, settings)? {
            if header.contains(&stanza_start(&key.public)) {
                identities.push(Box::new(key.to_age(ask)?));
            }
        }
    }
    Ok(identities)
}

/// age names an SSH recipient by the first four bytes of its fingerprint.
fn stanza_start(key: &PublicKey) -> String {
    let tag = BASE64_STANDARD_NO_PAD.encode(&key.fingerprint(HashAlg::Sha256).as_bytes()[..4]);
    format!("\n-> {} {tag}", key.algorithm())
}
