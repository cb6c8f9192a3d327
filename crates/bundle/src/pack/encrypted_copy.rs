//! A bundle that is encrypted to a contact cannot be opened by its sender. So what went into it is
//! remembered, and can be shown again before the file is sent.

use std::fs::File;
use std::path::{Path, PathBuf};

use baton_identity::Contact;
use baton_os::FileError;
use baton_os::temp;
use baton_session::Session;
use baton_state::{Database, Env};
use serde::{Deserialize, Serialize};

use crate::open::is_encrypted;
use crate::{Draft, Error, Manifest, Recipient, hashing};

const COPY: &str = "encrypted.baton";

/// It is stored as JSON, so fields are only added.
#[derive(Serialize, Deserialize)]
pub struct CopyContents {
    pub manifest: Manifest,
    pub session: Session,
    pub note: Option<String>,
}

/// A private copy of such a file, so that what is sent is what was recognised.
pub struct EncryptedCopy {
    pub label: CopyContents,
    folder: temp::Folder,
}

impl EncryptedCopy {
    /// `path` has just been written from `draft`.
    pub fn remember(env: &Env, draft: &Draft, path: &Path) -> Result<(), Error> {
        let digest = File::open(path).and_then(|mut file| hashing::digest(COPY, &mut file));
        let label = CopyContents {
            manifest: draft.manifest.clone(),
            session: draft.session.clone(),
            note: draft.note.clone(),
        };
        Ok(Database::open(env)?.put_sealed(&digest.map_err(FileError::at("read", path))?.sha256, &label)?)
    }

    /// `None` unless these very bytes were packed here.
    pub fn recall(env: &Env, path: &Path) -> Result<Option<Self>, Error> {
        let Some(database) = Database::open_existing(env)?.filter(|_| is_encrypted(path)) else {
            return Ok(None);
        };
        let folder = env.temporary_folder("baton-send-")?;
        let mut copy = baton_os::fs::open_private(&folder.path().join(COPY))?;
        let copied = File::open(path).and_then(|mut file| hashing::copy(COPY, &mut file, &mut copy));
        let digest =
            copied.map_err(FileError::at("read", path))?.map_err(FileError::at("write", folder.path()))?;
        Ok(database.sealed(&digest.sha256)?.map(|label| Self { label, folder }))
    }

    /// Whether it is encrypted to these keys, and no others.
    pub fn is_for(&self, keys: &[Contact]) -> bool {
        let unnamed = |recipient: Recipient| Recipient { name: String::new(), ..recipient };
        self.label.manifest.recipient.clone().map(unnamed) == Recipient::of(keys).map(unnamed)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join(COPY)
    }
}
