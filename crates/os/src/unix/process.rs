use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The shell that is always installed.
pub(crate) const SHELL: &str = "/bin/sh";

/// A program that runs on by itself.
pub type Detached = Child;

/// The processes of one program, which end when this is dropped or this process ends, even by `kill -9`.
pub struct Group {
    /// It leads the group, and kills it once its own input closes.
    watcher: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut watcher = Command::new(SHELL);
        watcher.env_clear().args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        let watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = Self { watcher };
        let child = command.process_group(group.watcher.id().cast_signed()).spawn()?;
        Ok((group, child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes its input first.
        drop(self.watcher.wait());
    }
}

/// Starts `program`, which the system looks for on the command's `PATH` if it is a bare name.
pub fn command(program: &OsStr, _path: Option<&OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    command
}

/// Finds a program in the folders of `path`.
pub fn find_program(name: &str, path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    which::which_in(name, path, cwd).ok()
}

/// Bash, or the system's own shell where there is none.
pub fn posix_shell(path: Option<&OsStr>) -> Option<PathBuf> {
    find_program("bash", path, Path::new("/")).or(Some(SHELL.into()))
}

/// Starts a program that has none of this process's streams, and that a signal to this process's group does not
/// reach. Its errors go to `log`.
pub fn spawn_detached(command: &mut Command, log: File) -> io::Result<Detached> {
    spawn_daemon(command.process_group(0), log)
}

/// The same for a program that calls [`leave_terminal`], which the leader of a group cannot do.
pub fn spawn_daemon(command: &mut Command, log: File) -> io::Result<Detached> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn()
}

/// Ends a child at once.
pub fn kill(child: &mut Child) -> io::Result<()> {
    child.kill()
}

/// Replaces this process with `command`. It returns only if that cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Lets this process outlive the terminal that it was started from.
pub fn leave_terminal() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Allows `wanted` open files, or as many as the system permits. It never lowers the limit.
pub fn raise_open_file_limit(wanted: u64) -> io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(wanted, |most| most.min(wanted));
    Ok(setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|now| now.max(wanted)), ..limit })?)
}

/// The system's id for the user, as text.
pub fn user_id() -> String {
    rustix::process::getuid().as_raw().to_string()
}
