//! What a checkout last packed of a task. Another person's bundle says what it has grown out of, and this shows
//! whether that really left from here.

use std::fs;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::path_to_bytes;
use baton_state::Env;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// What only the sender knows of a state. It is in no bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    pub(crate) root: PathBuf,
    /// As in [`CodeState::follows`](crate::CodeState::follows).
    pub(crate) versions: Vec<String>,
    /// The checkout's branch, if the work travels under another name.
    pub renamed_from: Option<String>,
}

/// It is kept in baton's own folder, because the sender's repository is only read.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Packed {
    pub versions: Vec<String>,
}

impl Captured {
    /// Notes that the state has left in a bundle of `task`.
    pub fn remember(&self, env: &Env, task: &str) -> Result<(), FileError> {
        baton_os::fs::create_private_dir(&folder(env))?;
        let record = serde_json::json!(Packed { versions: self.versions.clone() });
        baton_os::fs::replace(&file(env, &self.root, task), record.to_string().as_bytes())
    }
}

impl Packed {
    /// Without a record that can be read, nothing has been packed.
    pub fn load(env: &Env, root: &Path, task: &str) -> Self {
        serde_json::from_slice(&fs::read(file(env, root, task)).unwrap_or_default()).unwrap_or_default()
    }
}

fn folder(env: &Env) -> PathBuf {
    env.state_dir().join("packed")
}

fn file(env: &Env, root: &Path, task: &str) -> PathBuf {
    let digest = Sha256::digest([&path_to_bytes(root)[..], b"\0", task.as_bytes()].concat());
    folder(env).join(hex::encode(&digest[..16]))
}
