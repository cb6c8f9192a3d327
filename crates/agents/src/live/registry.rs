//! A folder in which each of an agent's processes keeps a file `<pid>.json` about itself.

use std::path::{Path, PathBuf};

use baton_os::process::Process;
use serde_json::Value;

use crate::read::side_file;

pub(crate) struct Registry(PathBuf);

impl Registry {
    /// `root` is the agent's own folder.
    pub fn of(root: &Path) -> Self {
        Self(root.join("sessions"))
    }

    /// Those that have a file and are running.
    pub fn processes(&self) -> impl Iterator<Item = Process> + use<> {
        let files = self.0.read_dir().into_iter().flatten().flatten();
        files
            .filter_map(|file| Process::find(file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?))
    }

    /// A process that was killed leaves its file, and its id is given out again, so the file may be another's.
    pub fn entry(&self, process: Process) -> Option<Value> {
        let path = self.0.join(format!("{}.json", process.pid));
        let (written, entry) = (path.metadata().ok()?.modified().ok()?, side_file::json(&path));
        let start = &entry["procStart"];
        let start = start.as_u64().or_else(|| start.as_str()?.rsplit(':').next()?.parse().ok());
        process.can_have_written(start, written).then_some(entry)
    }
}
