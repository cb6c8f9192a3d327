//! `session.json`. Its fields are the archive's format, and none may change within a format version.

use std::path::Path;

use baton_agents::SourceMetadata;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Error, layout};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: u32,
    pub agent: String,
    /// As the records gave them when they were copied.
    pub id: String,
    pub parent: Option<String>,
    pub source: Origin,
    /// The session's records, in reading order.
    pub logs: Vec<Member>,
    /// Tool output, by the path that the records give for it.
    #[serde(rename = "spills")]
    pub external_outputs: Vec<Member>,
}

/// What the agent's folder said of the session, beside its records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Origin {
    pub path: String,
    pub key: String,
    pub id: Option<String>,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub parent: Option<String>,
    pub modified: Timestamp,
    pub size: u64,
    /// Only a hint: if the source's stamp is another, their bytes are compared.
    pub stamp: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    /// Beside the manifest. Anything in it after the last frame is an unfinished append.
    pub file: String,
    pub frames: Vec<Frame>,
}

/// A zstd frame's length, compressed and then plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Frame(pub u32, pub u32);

/// The most that a frame holds, and so the most that reading one record decompresses needlessly.
pub(super) const FRAME: usize = 1 << 20;
/// zstd's headers and checksum.
const MIN_STORED: usize = 13;

impl Manifest {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Some(bytes) = layout::read_if_there(path)? else { return Ok(None) };
        let damaged = |reason: String| Error::Damaged { path: path.to_owned(), reason };
        let unreadable = |error: serde_json::Error| damaged(error.to_string());
        layout::check_format(path, serde_json::from_slice::<Version>(&bytes).map_err(unreadable)?.format)?;
        let manifest: Self = serde_json::from_slice(&bytes).map_err(unreadable)?;
        if let Some(member) = manifest.members().find(|member| !member.is_valid()) {
            return Err(damaged(format!("its entry for {} is impossible", member.name)));
        }
        Ok(Some(manifest))
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let mut bytes = serde_json::to_vec(self).map_err(|error| Error::io("write", path)(error.into()))?;
        bytes.push(b'\n');
        Ok(baton_os::fs::replace(path, &bytes)?)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.logs.iter().chain(&self.external_outputs)
    }

    pub fn metadata(&self) -> SourceMetadata {
        let Origin { key, id, title, cwd, parent, modified, size, .. } = self.source.clone();
        SourceMetadata { key, id, title, cwd, parent, modified, size }
    }

    /// Changes whenever reading the copy might give another result.
    pub fn stamp(&self) -> u64 {
        baton_session::text::hash(serde_json::to_vec(self).unwrap_or_default())
    }
}

impl Member {
    pub fn stored(&self) -> u64 {
        self.frames.iter().map(|frame| u64::from(frame.0)).sum()
    }

    pub fn plain(&self) -> u64 {
        self.frames.iter().map(|frame| u64::from(frame.1)).sum()
    }

    /// A manifest must not lead out of its folder, nor ask for unbounded memory.
    fn is_valid(&self) -> bool {
        let fits = |&Frame(stored, plain): &Frame| {
            (MIN_STORED..=2 * FRAME).contains(&(stored as usize)) && (1..=FRAME).contains(&(plain as usize))
        };
        self.file.ends_with(".zst") && !self.file.contains('/') && self.frames.iter().all(fits)
    }
}
