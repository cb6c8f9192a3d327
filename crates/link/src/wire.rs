//! The frames that open each stream of a link: four bytes of length, big-endian, and that much JSON.
//!
//! The first stream of a connection is a [`Hello`] and its [`HelloReply`]. Later ones are that again, to pass on
//! a roster, or name a service and then carry its bytes.

use std::io;
use std::net::SocketAddr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::NetworkMode;
use crate::invitation::InvitationSecret;

pub(crate) const VERSION: u32 = 1;
/// Room for the longest roster.
pub const MAX_FRAME: usize = 1 << 20;
/// The most addresses that are kept for one host.
pub(crate) const MAX_ADDRESSES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    Hello(Hello),
    /// It is answered with whether there is one, except that every host has the one for live sessions.
    Service(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    /// New each time that the host starts to listen, so that its older connections are known to be dead.
    pub run: String,
    pub addresses: Vec<SocketAddr>,
    /// In base64, of a team that the other host is or was in.
    pub roster: Option<String>,
    pub enrolment: Option<Enrolment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enrolment {
    pub secret: InvitationSecret,
    /// The joiner already trusts the inviter. If that is mutual, their pairing goes on.
    pub is_known: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HelloReply {
    Welcome {
        hello: Hello,
        was_known: bool,
    },
    /// The roster tells a former member why.
    Refused {
        reason: RefusalReason,
        roster: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum RefusalReason {
    #[error(
        "that host does not trust this host: it has revoked this host, or has lost the pairing; a new invitation links them again"
    )]
    NotTrusted,
    #[error("the invitation has expired or was revoked")]
    NoInvitation,
    #[error("the invitation has been used")]
    Used,
    #[error("that host revoked this host after it made the invitation")]
    Revoked,
    #[error("that host is already linked with as many hosts as it can take")]
    Full,
    #[error("there have been too many attempts; try again in a minute")]
    TooOften,
    #[error("that host had an internal error; its daemon's log says more")]
    #[serde(other)]
    Fault,
}

/// Hosts whose versions or modes differ fail in the handshake, before either learns an address of the other's.
pub fn protocol(mode: NetworkMode) -> Vec<u8> {
    format!("baton/{VERSION}/{}", mode.name()).into_bytes()
}

pub fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(value)?;
    Ok([&(json.len() as u32).to_be_bytes()[..], &json].concat())
}

/// One whole frame.
pub fn decode<T: DeserializeOwned>(frame: &[u8]) -> io::Result<T> {
    let (head, json) = frame.split_first_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    if length(*head)? != json.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(json)?)
}

/// It takes no more from the stream than the frame, and no more memory than has arrived.
pub async fn read<T: DeserializeOwned>(from: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut head = [0; 4];
    from.read_exact(&mut head).await?;
    let mut frame = head.to_vec();
    from.take(length(head)? as u64).read_to_end(&mut frame).await?;
    decode(&frame)
}

pub(crate) async fn write(to: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> io::Result<()> {
    to.write_all(&encode(value)?).await
}

fn length(head: [u8; 4]) -> io::Result<usize> {
    let length = u32::from_be_bytes(head) as usize;
    if length <= MAX_FRAME {
        Ok(length)
    } else {
        Err(io::Error::new(io::ErrorKind::InvalidData, "the frame is too long"))
    }
}
