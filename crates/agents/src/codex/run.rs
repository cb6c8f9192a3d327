//! Codex is started without its shared daemon. Its threads then end with its window, and the files that its own
//! process has open say which threads those are.

use std::path::{Path, PathBuf};

use baton_os::fs;
use baton_os::platform::IS_WINDOWS;
use baton_os::process::Process;
use baton_state::Env;

use super::{AGENT, Codex, locate, locks};
use crate::Error;
use crate::launch::process;
use crate::run::{
    Activity, Flags, Invocation, Observer, Runner, STDERR_FILE, STDOUT_FILE, SessionState, Start,
};

const FLAGS: Flags = Flags {
    switches: "--approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust \
               --full-auto --json --no-alt-screen --no-daemon --oss --search --skip-git-repo-check \
               --strict-config --yolo",
    lists: "",
    first_only: "--last --all -i --image -C --cd --worktree",
};
const NO_DAEMON: &str = "--no-daemon";
/// Where `codex exec` prints its thread's id, without `--json` and with it.
const PRINTED_IDS: [(&str, &str); 2] = [(STDERR_FILE, "\nsession id: "), (STDOUT_FILE, "\"thread_id\":\"")];
const HEADER_BYTES: usize = 16 << 10;

impl Runner for Codex {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        let resume = start.session.map(|id| vec!["resume", id]).unwrap_or_default();
        let arguments = if start.is_headless {
            start.between(&["exec"], &[resume, vec!["-"]].concat())
        } else {
            let has_daemon = !start.has_flag(&[NO_DAEMON, "--remote"])
                && process::run(env.command(AGENT.program(env)?).arg("--help"))?.contains(NO_DAEMON);
            let before = [Vec::from_iter(has_daemon.then_some(NO_DAEMON)), resume].concat();
            start.between(&before, &start.typed_prompt().map(|prompt| vec!["--", prompt]).unwrap_or_default())
        };
        Ok(Invocation::new(
            arguments,
            Threads {
                folder: start.folder.to_owned(),
                root: locate::root(env),
                process: None,
                ids: Vec::new(),
            },
        ))
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}

struct Threads {
    folder: PathBuf,
    root: PathBuf,
    /// Only ever one: a Codex that this one started is another window.
    process: Option<Process>,
    ids: Vec<String>,
}

impl Observer for Threads {
    fn sessions(&mut self, processes: &[Process]) -> Vec<SessionState> {
        // Windows says who has a given file open, and not which files a process has.
        let held = if IS_WINDOWS { locks::holders(&self.root) } else { Vec::new() };
        let candidates = self.process.as_ref().map_or(processes, std::slice::from_ref);
        let mut open = candidates.iter().map(|process| (*process, threads_of(*process, &held)));
        match open.find(|(_, ids)| !ids.is_empty()) {
            Some((process, ids)) => (self.process, self.ids) = (Some(process), ids),
            None if self.ids.is_empty() => self.ids.extend(printed_id(&self.folder)),
            None => {}
        }
        let state = |id: &String| SessionState {
            id: id.clone(),
            activity: Activity::AsRecorded,
            process: self.process,
        };
        self.ids.iter().map(state).collect()
    }
}

/// Releases that have no locks keep only the rollout open.
fn threads_of(process: Process, held: &[(String, Process)]) -> Vec<String> {
    if !held.is_empty() {
        return held.iter().filter(|(_, holder)| *holder == process).map(|(id, _)| id.clone()).collect();
    }
    let files = process.open_files();
    let ids = |id_in: fn(&Path) -> Option<&str>| -> Vec<String> {
        files.iter().filter_map(|path| id_in(path)).map(str::to_owned).collect()
    };
    Some(ids(locks::thread_of)).filter(|ids| !ids.is_empty()).unwrap_or_else(|| ids(locate::thread_of))
}

fn printed_id(folder: &Path) -> Option<String> {
    PRINTED_IDS.iter().find_map(|(name, label)| {
        let mut start = vec![0; HEADER_BYTES];
        let length = fs::read_at(&std::fs::File::open(folder.join(name)).ok()?, &mut start, 0).ok()?;
        let text = String::from_utf8_lossy(&start[..length]);
        Some(text.split_once(label)?.1.get(..locate::UUID_LEN)?.to_owned())
    })
}
