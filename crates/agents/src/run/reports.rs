//! What a plugin that was loaded for one start reports, through `reporter.ts`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use baton_os::process::Process;
use baton_os::{FileError, fs};
use serde_json::json;

use super::{Activity, Observer, SessionState, Start};
use crate::live::plugin::standalone;
use crate::read::json::{Json, with_parsed};
use crate::refusal;

const REPORTER: &str = include_str!("reporter.ts");
/// The line that tells the plugin of this start.
const SETTINGS: &str = "declare const RUN: Run;";
/// A file that has been read up to here is emptied.
const MAX_BYTES: u64 = 16 << 20;

/// A file that another process appends to.
pub(crate) struct GrowingFile {
    pub path: PathBuf,
    offset: u64,
}

impl GrowingFile {
    pub fn create(path: PathBuf) -> Result<Self, FileError> {
        fs::write_new(&path, b"").map(|()| Self { path, offset: 0 })
    }

    /// The records that are new and complete. Each ends with `ending`.
    pub fn new_records(&mut self, ending: &str) -> Vec<String> {
        let mut bytes = Vec::new();
        let Ok(mut file) = File::options().read(true).write(true).open(&self.path) else { return Vec::new() };
        drop(file.seek(SeekFrom::Start(self.offset)).and_then(|_| file.read_to_end(&mut bytes)));
        bytes.truncate(memchr::memmem::rfind(&bytes, ending.as_bytes()).map_or(0, |at| at + ending.len()));
        self.offset += bytes.len() as u64;
        let is_all_read = || file.metadata().is_ok_and(|file| file.len() == self.offset);
        if self.offset > MAX_BYTES && is_all_read() && fs::truncate(&file, 0).is_ok() {
            self.offset = 0;
        }
        String::from_utf8_lossy(&bytes).split_inclusive(ending).map(str::to_owned).collect()
    }
}

pub(crate) struct PluginReports {
    file: GrowingFile,
    /// The first process to report. Any other is an agent that this one started.
    pid: Option<u32>,
    sessions: Vec<SessionState>,
}

impl PluginReports {
    /// Writes the plugin to `path`. If it is given a `prompt`, it submits that.
    pub fn install(
        start: &Start<'_>,
        path: &Path,
        source: &str,
        prompt: Option<&str>,
    ) -> Result<Self, FileError> {
        let file = GrowingFile::create(start.folder.join("reports"))?;
        let settings = json!({ "reports": file.path.to_string_lossy(), "prompt": prompt });
        let text = standalone(source, "../run/reporter.ts", REPORTER);
        fs::write_new(path, text.replacen(SETTINGS, &format!("const RUN: Run = {settings};"), 1).as_bytes())?;
        Ok(Self { file, pid: None, sessions: Vec::new() })
    }

    fn take(&mut self, report: Json<'_>) -> Option<()> {
        let pid = u32::try_from(report.count("pid")?).ok()?;
        let id = report.string("session").filter(|_| *self.pid.get_or_insert(pid) == pid)?;
        let limit = refusal::limit_in(report.text("failure"), report.time("at")?, report.time("retryAt"));
        let activity = if report.flag("isWorking") { Activity::Working } else { Activity::Idle };
        self.sessions.retain(|known| known.id != id);
        let activity = limit.map_or(activity, Activity::Limited);
        self.sessions.push(SessionState { id, activity, process: Process::find(pid) });
        Some(())
    }
}

impl Observer for PluginReports {
    fn sessions(&mut self, _processes: &[Process]) -> Vec<SessionState> {
        for line in self.file.new_records("\n") {
            with_parsed(line, |report| self.take(report));
        }
        self.sessions.clone()
    }
}
