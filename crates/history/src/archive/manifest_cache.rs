//! What every folder holds, in one file, so that a look at the archive does not open each manifest.
//!
//! It is derived, and no part of the format. A writer removes it before its first change and writes
//! it after its last, so it is either true or missing. Without it the manifests are read.

use std::collections::HashMap;
use std::path::Path;

use baton_agents::{Agent, SourceMetadata};
use baton_session::text::{fingerprint, hash};
use serde::{Deserialize, Serialize};

use super::Error;
use super::layout::{self, FORGOTTEN, Lock, MANIFEST, Root};
use super::manifest::Manifest;

/// Change the number with the types below.
const FILE: &str = "register-1";

#[derive(Default)]
pub(super) struct ManifestCache {
    /// By slot.
    pub entries: HashMap<String, CacheEntry>,
    /// Slots that cannot be read, and why.
    pub unreadable: Vec<(String, Error)>,
    /// Whether a manifest had to be read.
    pub is_behind: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CacheEntry {
    pub state: SlotState,
    /// The source's stamp when it turned out to give nothing to copy.
    pub passed: Option<u64>,
    /// The reason was that it holds no conversation, so there is nothing to try again or to report.
    pub is_blank: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) enum SlotState {
    #[default]
    Absent,
    Held(Box<CopyInfo>),
    Forgotten {
        id: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CopyInfo {
    pub id: String,
    pub parent: Option<String>,
    pub metadata: SourceMetadata,
    pub stamp: u64,
    /// The source's stamp when it was copied.
    pub seen: Option<u64>,
    /// The folder's [`usage`] stamp when it was last known to be whole.
    pub files: Option<u64>,
}

impl CopyInfo {
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            id: manifest.id.clone(),
            parent: manifest.parent.clone(),
            metadata: manifest.metadata(),
            stamp: manifest.stamp(),
            seen: u64::from_str_radix(&manifest.source.stamp, 16).ok(),
            files: None,
        }
    }
}

impl CacheEntry {
    pub fn held(&self) -> Option<&CopyInfo> {
        if let SlotState::Held(held) = &self.state { Some(held) } else { None }
    }

    pub fn is_forgotten(&self) -> bool {
        matches!(self.state, SlotState::Forgotten { .. })
    }

    /// Whether a source with this stamp has been dealt with.
    pub fn has_seen(&self, stamp: u64) -> bool {
        self.is_forgotten()
            || self.passed == Some(stamp)
            || self.held().is_some_and(|held| held.seen == Some(stamp))
    }
}

impl Root {
    /// The slots that have a folder.
    pub fn slots(&self, agents: &[Agent]) -> Result<Vec<String>, Error> {
        let mut slots = Vec::new();
        for agent in agents.iter().map(|agent| agent.name()) {
            let names = layout::names(&self.0.join(agent))?;
            slots.extend(
                names.iter().filter(|name| !name.starts_with('.')).map(|name| format!("{agent}/{name}")),
            );
        }
        Ok(slots)
    }
}

impl ManifestCache {
    pub fn load(root: &Root) -> Result<Self, Error> {
        Ok(Self::load_only(root, root.slots(Agent::ALL)?))
    }

    /// The folders decide what there is, so one can be copied in or removed by hand.
    pub fn load_only(root: &Root, slots: Vec<String>) -> Self {
        let mut saved = saved(root).unwrap_or_default();
        let mut cache = Self { entries: HashMap::with_capacity(slots.len()), ..Self::default() };
        let has_folder = |entry: &CacheEntry| !matches!(entry.state, SlotState::Absent);
        for slot in slots {
            let known = saved.remove(&slot);
            let entry = match known {
                Some(entry) if has_folder(&entry) => Ok(entry),
                _ => read_state(&root.folder(&slot)).map(|state| {
                    let entry = CacheEntry { state, ..known.unwrap_or_default() };
                    cache.is_behind |= has_folder(&entry);
                    entry
                }),
            };
            match entry {
                Ok(entry) => cache.entries.extend([(slot, entry)]),
                Err(error) => cache.unreadable.push((slot, error)),
            }
        }
        cache.entries.extend(saved.into_iter().filter(|(_, entry)| !has_folder(entry)));
        cache
    }

    /// To be called before any folder changes. It also finishes what a killed `forget` began.
    pub fn withdraw(&self, root: &Root, _lock: &Lock) -> Result<(), Error> {
        for (slot, _) in self.entries.iter().filter(|(_, entry)| self.is_behind && entry.is_forgotten()) {
            layout::remove_where(&root.folder(slot), |name| name != FORGOTTEN)?;
        }
        layout::remove_where(&root.0, |name| name.starts_with("register-") || name.ends_with(".tmp"))?;
        Ok(baton_os::fs::sync_dir(&root.0)?)
    }

    pub fn save(&self, root: &Root, _lock: &Lock) -> Result<(), Error> {
        let path = root.0.join(FILE);
        let body = postcard::to_stdvec(&self.entries)
            .map_err(|error| Error::io("write", &path)(std::io::Error::other(error)))?;
        Ok(baton_os::fs::replace(&path, &[&hash(&body).to_le_bytes()[..], &body].concat())?)
    }
}

fn saved(root: &Root) -> Option<HashMap<String, CacheEntry>> {
    let bytes = layout::read_if_there(&root.0.join(FILE)).ok()??;
    let (checksum, body) = bytes.split_first_chunk()?;
    (hash(body).to_le_bytes() == *checksum).then(|| postcard::from_bytes(body).ok())?
}

pub(super) fn read_state(folder: &Path) -> Result<SlotState, Error> {
    if let Some(id) = layout::read_if_there(&folder.join(FORGOTTEN))? {
        return Ok(SlotState::Forgotten { id: String::from_utf8_lossy(&id).trim().to_owned() });
    }
    match Manifest::read(&folder.join(MANIFEST))? {
        Some(manifest) => Ok(SlotState::Held(Box::new(CopyInfo::of(&manifest)))),
        None if folder.join(layout::UNFINISHED).exists() || layout::names(folder)?.is_empty() => {
            Ok(SlotState::Absent)
        }
        None => {
            let reason = format!("there is no {MANIFEST}");
            Err(Error::Damaged { path: folder.to_owned(), reason })
        }
    }
}

/// The bytes that a folder takes, and a stamp that changes when any of its files does.
pub(super) fn usage(folder: &Path) -> Result<(u64, u64), Error> {
    let (mut bytes, mut stamp) = (0, 0);
    for name in layout::names(folder)? {
        // A writer may have removed it since.
        if let Ok(file) = folder.join(&name).metadata() {
            bytes += file.len();
            stamp ^= fingerprint(&(name, file.len(), baton_os::fs::modified_parts(&file)));
        }
    }
    Ok((bytes, stamp))
}
