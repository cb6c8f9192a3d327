//! One archived copy, as the agents' readers see it. Nothing is opened until it is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use baton_agents::{ArchivedLog, ArchivedSession};

use super::Error;
use super::frames::FrameReader;
use super::manifest::{Manifest, Member};

/// Well above the largest file of tool output that a reader follows, which may grow while it is copied.
const MAX_EXTERNAL_OUTPUT: u64 = 64 << 20;

pub(super) struct StoredCopy {
    /// The manifest's.
    path: PathBuf,
    manifest: OnceLock<Result<Manifest, String>>,
    is_damaged: Arc<AtomicBool>,
}

impl StoredCopy {
    pub fn new(path: PathBuf) -> Self {
        Self { path, manifest: OnceLock::new(), is_damaged: Arc::default() }
    }

    fn manifest(&self) -> io::Result<&Manifest> {
        let read = || match Manifest::read(&self.path) {
            Ok(manifest) => manifest.ok_or_else(|| "the archived copy has lost its manifest".to_owned()),
            Err(Error::Damaged { reason, .. }) => Err(format!("the archived copy is damaged: {reason}")),
            Err(error) => Err(error.describe()),
        };
        self.manifest.get_or_init(read).as_ref().map_err(|reason| io::Error::other(reason.clone()))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl ArchivedSession for StoredCopy {
    fn logs(&self) -> Result<Vec<ArchivedLog>, baton_agents::Error> {
        let open = |member: &Member| {
            open(self.folder(), member, 0, &self.is_damaged).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => {
                    io::Error::other(format!("the archived copy is damaged: {} is missing", member.file))
                }
                _ => error,
            })
        };
        let logs = self.manifest().and_then(|manifest| manifest.logs.iter().map(open).collect());
        logs.map_err(|source| baton_agents::Error::Read { path: self.path.clone(), source })
    }

    /// A damaged one gives way to the preview that the records have.
    fn external_output(&self, named: &str) -> Option<Vec<u8>> {
        let member = self.manifest().ok()?.external_outputs.iter().find(|member| member.name == named)?;
        let (mut bytes, is_damaged) = (Vec::new(), Arc::default());
        let is_whole = member.plain() <= MAX_EXTERNAL_OUTPUT
            && open(self.folder(), member, 0, &is_damaged)
                .and_then(|mut log| log.bytes.read_to_end(&mut bytes))
                .is_ok()
            && !is_damaged.load(Ordering::Relaxed);
        self.is_damaged.fetch_or(!is_whole, Ordering::Relaxed);
        is_whole.then_some(bytes)
    }

    fn damage(&self) -> Option<String> {
        let message = || {
            format!(
                "the archived copy in {} is damaged, and some or all of it is lost",
                self.folder().display()
            )
        };
        self.is_damaged.load(Ordering::Relaxed).then(message)
    }
}

/// The member from frame number `first` on.
pub(super) fn open(
    folder: &Path,
    member: &Member,
    first: usize,
    is_damaged: &Arc<AtomicBool>,
) -> io::Result<ArchivedLog> {
    let file = File::open(folder.join(&member.file))?;
    let bytes = Box::new(FrameReader::new(file.try_clone()?, member, first, Arc::clone(is_damaged))?);
    Ok(ArchivedLog { name: member.name.clone(), file, len: bytes.len(), bytes })
}
