//! The code that `baton invite` prints.

use std::fmt;
use std::net::SocketAddr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::NetworkMode;

const PREFIX: &str = "baton";
const FORMAT: u32 = 1;
const CHECK_BYTES: usize = 4;
pub const MAX_CODE: usize = 4_096;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvitationCode {
    pub mode: NetworkMode,
    /// The inviter's key, which the joiner checks before it gives the secret.
    pub host: [u8; 32],
    pub secret: InvitationSecret,
    pub addresses: Vec<SocketAddr>,
    pub relay: Option<String>,
    /// The id of the team that it admits to, if it is not for a pairing.
    pub team: Option<[u8; 32]>,
    /// In Unix milliseconds, by the inviter's clock.
    pub made_at: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvitationSecret(pub [u8; 16]);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("this is not a code from `baton invite`")]
    NotACode,
    #[error("the code is incomplete or mistyped")]
    Damaged,
    #[error("the code has format {0}, and this baton knows formats up to {FORMAT}")]
    Newer(u32),
}

impl InvitationSecret {
    /// All that either host keeps of it.
    pub(crate) fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.0))
    }
}

impl fmt::Debug for InvitationSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

impl InvitationCode {
    pub fn encode(&self) -> String {
        // Nothing in it can fail to be written to memory.
        let body = postcard::to_stdvec(self).unwrap_or_default();
        let bytes = [&body, &Sha256::digest(&body)[..CHECK_BYTES]].concat();
        format!("{PREFIX}{FORMAT}_{}", URL_SAFE_NO_PAD.encode(bytes))
    }

    /// Line breaks, as from a mail program, do no harm.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let text = baton_session::text::decode(bytes.get(..=MAX_CODE).unwrap_or(bytes));
        // A code is ASCII, so without its zero bytes it reads the same in UTF-16 that has no byte order mark.
        let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '\0').collect();
        let (format, rest) =
            text.strip_prefix(PREFIX).and_then(|rest| rest.split_once('_')).ok_or(Error::NotACode)?;
        match format.parse() {
            Ok(FORMAT) => {}
            Ok(found) if found > FORMAT => return Err(Error::Newer(found)),
            _ => return Err(Error::NotACode),
        }
        let bytes = URL_SAFE_NO_PAD.decode(rest).map_err(|_| Error::Damaged)?;
        let (body, check) = bytes.split_last_chunk::<CHECK_BYTES>().ok_or(Error::Damaged)?;
        postcard::from_bytes(body)
            .ok()
            .filter(|_| Sha256::digest(body).starts_with(check))
            .ok_or(Error::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code() -> InvitationCode {
        let addresses = vec!["192.168.1.5:7400".parse().unwrap()];
        InvitationCode {
            mode: NetworkMode::Lan,
            host: [1; 32],
            secret: InvitationSecret([2; 16]),
            addresses,
            relay: None,
            team: None,
            made_at: 3,
        }
    }

    #[test]
    fn a_code_survives_being_wrapped() {
        let text = code().encode();
        let wrapped = format!("\u{feff} {}\r\n  {}\n", &text[..30], &text[30..]);
        assert_eq!(InvitationCode::decode(wrapped.as_bytes()), Ok(code()));
    }

    #[test]
    fn every_cut_and_every_typo_is_refused() {
        let text = code().encode().into_bytes();
        for at in 0..text.len() {
            let mut mistyped = text.clone();
            mistyped[at] = if text[at] == b'A' { b'B' } else { b'A' };
            assert!(
                InvitationCode::decode(&text[..at]).is_err() && InvitationCode::decode(&mistyped).is_err(),
                "{at}"
            );
        }
        assert_eq!(InvitationCode::decode(b"baton2_AAAA"), Err(Error::Newer(2)));
    }
}
