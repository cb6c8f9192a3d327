//! Delivering a bundle to another host's inbox.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use baton_live::Service;
use baton_os::{FileError, ipc};
use baton_state::hosts::Host;
use baton_state::{Env, Settings};
use serde::{Deserialize, Serialize};

use super::host::trusted;
use super::limiter::RequestLimiter;
use super::wire::{Connection, SHORT_ANSWER_BYTES};
use super::{Error, KeyProof, RemoteCode, RemoteHost};

const NAME: &str = "bundles";
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// The limits on the bundles from one host that are in the inbox.
const MAX_KEPT: usize = 256;
const MAX_KEPT_BYTES: u64 = 2 << 30;

/// It is answered twice: before the bytes, and once they are verified and stored, with whether it is new.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    Deliver { bytes: u64, signer: KeyProof, attempt: String },
}

pub(super) struct BundleServer {
    env: Env,
    settings: Settings,
    limiter: RequestLimiter,
}

impl RemoteHost<'_> {
    /// Returns once the host has verified the bundle and stored it, or `false` if it had this attempt already.
    pub fn deliver(&self, path: &Path, signer: &KeyProof, attempt: &str) -> Result<bool, Error> {
        let file = File::open(path).map_err(FileError::at("read", path))?;
        let bytes = file.metadata().map_err(FileError::at("read", path))?.len();
        check(bytes)?;
        let request = Request::Deliver { bytes, signer: signer.clone(), attempt: attempt.to_owned() };
        let mut connection = self.ask(NAME, &request)?;
        connection.answer::<()>(SHORT_ANSWER_BYTES)?;
        connection.send_bytes(file.take(bytes), || Ok(()))?;
        connection.answer(SHORT_ANSWER_BYTES)
    }
}

impl Service for BundleServer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()> {
        Connection::serve(stream, |Request::Deliver { bytes, signer, attempt }, connection| {
            let _permit = self.limiter.enter(host_id)?;
            let host = trusted(&self.env, host_id)?;
            check(bytes)?;
            let signer = signer.check(&host)?;
            self.check_room(&host, bytes)?;
            // Only the holder of the permit uses the folder, so anything in it was left by a killed daemon.
            let path = self.env.cache_dir().join("arriving").join(host_id).join("bundle.baton");
            path.parent().iter().try_for_each(|folder| empty(folder))?;
            connection.reply(&())?;
            let staged = receive(connection, bytes, &path)?;
            signer.store(&self.env)?;
            let accepted =
                baton_inbox::accept_from_host(&self.env, &self.settings, &host, staged.path(), &attempt)?;
            connection.reply(&accepted.is_new)
        })
    }
}

impl BundleServer {
    pub fn new(env: &Env, settings: &Settings) -> Self {
        Self { env: env.clone(), settings: settings.clone(), limiter: RequestLimiter::new(usize::MAX, 1) }
    }

    fn check_room(&self, host: &Host, bytes: u64) -> Result<(), Error> {
        let (items, kept) = baton_inbox::kept_from_host(&self.env, &host.id)?;
        if items < MAX_KEPT && kept + bytes <= MAX_KEPT_BYTES {
            return Ok(());
        }
        Err(RemoteCode::ResourceLimit.refuse(
            "the other host's inbox has no room for more bundles from this host until some are dropped",
        ))
    }
}

impl From<baton_inbox::Error> for Error {
    fn from(error: baton_inbox::Error) -> Self {
        match error {
            baton_inbox::Error::Refused(problem) => {
                RemoteCode::BundleRefused.refuse(format!("the other host refused the bundle: {problem}"))
            }
            other => Self::Inbox(other),
        }
    }
}

pub(super) fn check(bytes: u64) -> Result<(), Error> {
    if bytes > MAX_BYTES {
        let max = MAX_BYTES >> 20;
        return Err(
            RemoteCode::BundleRefused.refuse(format!("a bundle over a link can have at most {max} MiB"))
        );
    }
    Ok(())
}

/// Into a temporary file beside `path`.
pub(super) fn receive(
    connection: &mut Connection,
    bytes: u64,
    path: &Path,
) -> Result<baton_os::fs::StagedFile, Error> {
    let mut staged = baton_os::fs::stage(path)?;
    connection
        .receive_bytes(bytes, |part| Ok(staged.write_all(part).map_err(FileError::at("write", path))?))?;
    Ok(staged)
}

fn empty(folder: &Path) -> Result<(), FileError> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .try_for_each(|entry| super::remove(&entry.path()))
}
