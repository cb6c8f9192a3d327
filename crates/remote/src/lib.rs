//! What a linked host can ask for besides live sessions: history, bundles, files, and keeping its recent tasks.
//!
//! Each service has two ends in one module. The asking end runs in whichever process wants the answer,
//! and needs nothing of the daemon but a stream. The serving end runs in the daemon, and looks up the
//! host's grants for every request.

mod background;
mod bundles;
mod error;
pub mod files;
pub mod history;
mod host;
mod host_folders;
pub mod kept;
mod limiter;
pub mod outbox;
mod packing;
mod signer;
mod wire;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use baton_live::Service;
use baton_os::FileError;
use baton_state::{Env, Settings};

pub use error::{Error, RemoteCode, RemoteRefusal};
pub use host::{Dial, RemoteHost};
pub use signer::KeyProof;

pub fn services(env: &Env, settings: &Settings) -> Vec<Arc<dyn Service>> {
    vec![
        Arc::new(history::HistoryServer::new(env, settings)),
        Arc::new(bundles::BundleServer::new(env, settings)),
        Arc::new(files::FileServer::new(env)),
        Arc::new(kept::KeptServer::new(env)),
    ]
}

/// Removes a file, unless it is already gone.
fn remove(path: &Path) -> Result<(), FileError> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(FileError::at("remove", path)(error)),
        Ok(()) | Err(_) => Ok(()),
    }
}
