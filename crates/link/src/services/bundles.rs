//! Delivering a bundle to another host's inbox, and how a host's signing key comes to be trusted.
//!
//! A host names its key beside each bundle that it sends. The link has authenticated the host, so the
//! key is stored with the pairing, and counts for as long as that lasts.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use baton_handoff::identity::Identity;
use baton_handoff::{bundle, inbox};
use baton_live::Service;
use baton_state::hosts::Host;
use baton_state::{Database, Env, Settings};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::gate::Gate;
use super::peer::trusted;
use super::wire::{Connection, SHORT};
use super::{Code, Error, Peer};

const NAME: &str = "bundles";
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// Of the bundles from one host that are in the inbox.
const MOST_KEPT: usize = 256;
const MOST_KEPT_BYTES: u64 = 2 << 30;
const FINGERPRINT_BYTES: usize = 50;

/// It is answered twice: before the bytes, and once they are verified and stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    Deliver { bytes: u64, signer: String },
}

pub(super) struct Server {
    env: Env,
    settings: Settings,
    gate: Gate,
}

impl Peer<'_> {
    /// Returns once the host has verified the bundle and stored it.
    pub fn deliver(&self, settings: &Settings, path: &Path) -> Result<(), Error> {
        let signer =
            Identity::load_or_create(self.env, settings).map_err(bundle::Error::from)?.card().fingerprint();
        let file = File::open(path).map_err(baton_state::Error::io("read", path))?;
        let bytes = file.metadata().map_err(baton_state::Error::io("read", path))?.len();
        check(bytes, &signer)?;
        let mut connection = self.ask(NAME, &Request::Deliver { bytes, signer })?;
        connection.answer::<()>(SHORT)?;
        connection.send_bytes(file.take(bytes), || Ok(()))?;
        connection.answer(SHORT)
    }
}

impl Service for Server {
    fn name(&self) -> &'static str {
        NAME
    }

    fn serve(&self, host_id: &str, stream: UnixStream) -> io::Result<()> {
        Connection::serve(stream, |Request::Deliver { bytes, signer }, connection| {
            let _turn = self.gate.enter(host_id)?;
            let host = trusted(&self.env, host_id)?;
            check(bytes, &signer)?;
            self.check_room(&host, bytes)?;
            // The folder is this turn's alone, so anything in it was left by a kill.
            let path = self.env.cache_dir().join("arriving").join(host_id).join("bundle.baton");
            path.parent().iter().try_for_each(|folder| empty(folder))?;
            connection.reply(&())?;
            let staged = receive(connection, bytes, &path)?;
            note_signer(&self.env, &host, &signer)?;
            inbox::accept_from_host(&self.env, &self.settings, &host, staged.path())?;
            connection.reply(&())
        })
    }
}

impl Server {
    pub fn new(env: &Env, settings: &Settings) -> Self {
        Self { env: env.clone(), settings: settings.clone(), gate: Gate::new(usize::MAX, 1) }
    }

    fn check_room(&self, host: &Host, bytes: u64) -> Result<(), Error> {
        let (items, kept) = inbox::kept_from_host(&self.env, &host.id)?;
        if items < MOST_KEPT && kept + bytes <= MOST_KEPT_BYTES {
            return Ok(());
        }
        Err(Code::ResourceLimit
            .refuse("its inbox has no room for more from this host, until some is dropped"))
    }
}

impl From<inbox::Error> for Error {
    fn from(error: inbox::Error) -> Self {
        match error {
            inbox::Error::Refused(problem) => {
                Code::BundleRefused.refuse(format!("it refused the bundle: {problem}"))
            }
            other => Self::Inbox(other),
        }
    }
}

pub(super) fn check(bytes: u64, signer: &str) -> Result<(), Error> {
    if bytes > MAX_BYTES {
        let most = MAX_BYTES >> 20;
        return Err(Code::BundleRefused.refuse(format!("a bundle over a link can have at most {most} MiB")));
    }
    let is_fingerprint = signer.len() == FINGERPRINT_BYTES && signer.starts_with("SHA256:");
    if is_fingerprint { Ok(()) } else { Err(Code::InvalidArgument.refuse("the signer is not a fingerprint")) }
}

/// Into a temporary file beside `path`.
pub(super) fn receive(connection: &mut Connection, bytes: u64, path: &Path) -> Result<NamedTempFile, Error> {
    let mut staged = baton_state::fs::stage(path)?;
    connection.receive_bytes(bytes, |part| {
        Ok(staged.write_all(part).map_err(baton_state::Error::io("write", path))?)
    })?;
    Ok(staged)
}

/// It fails if the pairing has ended in the meantime.
pub(super) fn note_signer(env: &Env, host: &Host, signer: &str) -> Result<(), Error> {
    if trusted(env, &host.id)?.pairing != host.pairing {
        return Err(Code::PeerUnavailable.refuse(format!("{} was revoked", host.name)));
    }
    if host.signer.as_deref() != Some(signer) {
        Database::open(env)?.set_host_signer(&host.id, &host.pairing, signer)?;
    }
    Ok(())
}

fn empty(folder: &Path) -> Result<(), baton_state::Error> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .try_for_each(|entry| super::remove(&entry.path()))
}
