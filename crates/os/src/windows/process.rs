use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub use super::detached::{Detached, spawn_detached, spawn_detached as spawn_daemon};
use super::foreground::exit_like;
pub use super::job::Group;
use super::job::{Control, control};
use super::launcher::Launcher;
use crate::process::Process;
use crate::signals::{self, Signal};

/// Those of `PATHEXT` that can be started with no file association. npm also leaves a file with no ending, for bash.
const ENDINGS: [&str; 4] = ["exe", "com", "cmd", "bat"];

/// Starts `program`, which is looked for in `path` if it is a bare name. It gets no variable but `SystemRoot`,
/// without which a program has no network.
pub fn command(program: &OsStr, path: Option<&OsStr>) -> Command {
    let found = program.to_str().and_then(|name| find_program(name, path, Path::new("")));
    let program = found.unwrap_or_else(|| program.into());
    let is_batch = program.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("cmd"));
    let mut command = match is_batch.then(|| Launcher::read(&program)).flatten() {
        Some(Launcher { node_options: Some(options), target }) => {
            let beside = Some(program.with_file_name("node.exe")).filter(|node| node.is_file());
            let node = beside.or_else(|| find_program("node", path, Path::new("")));
            let mut node = Command::new(node.unwrap_or_else(|| "node".into()));
            node.args(options).arg(target);
            node
        }
        Some(Launcher { target, .. }) => Command::new(target),
        // For any other batch file, the standard library escapes each argument or refuses it.
        None => Command::new(program),
    };
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command
}

/// Finds a program in the folders of `path`. Unlike cmd, it does not look in the working directory, which a
/// repository fills.
pub fn find_program(name: &str, path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    let is_bare = !name.contains(['/', '\\']);
    let folders = std::env::split_paths(path.unwrap_or_default()).filter(|folder| folder.is_absolute());
    let places: Vec<PathBuf> =
        if is_bare { folders.map(|folder| folder.join(name)).collect() } else { vec![cwd.join(name)] };
    let has_ending = |place: &Path| {
        place.extension().is_some_and(|own| ENDINGS.iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let spellings = |place: PathBuf| match has_ending(&place) {
        true => vec![place],
        false => ENDINGS.map(|ending| place.with_added_extension(ending)).into(),
    };
    // An alias of a Store app cannot be followed, but can be started.
    places
        .into_iter()
        .flat_map(spellings)
        .find(|file| file.symlink_metadata().is_ok_and(|found| !found.is_dir()))
}

/// The bash that comes with Git for Windows. A `bash` on `PATH` may be that of WSL, which is another machine.
pub fn posix_shell(path: Option<&OsStr>) -> Option<PathBuf> {
    let git = find_program("git", path, Path::new(""))?;
    git.ancestors().skip(2).take(2).map(|root| root.join(r"bin\bash.exe")).find(|bash| bash.is_file())
}

/// Ends a child at once, with its descendants. Many programs here are wrappers that start the real one.
pub fn kill(child: &mut Child) -> io::Result<()> {
    let family = Process::find(child.id()).map(Process::with_descendants).unwrap_or_default();
    child.kill().inspect(|()| control(&family, Control::End))
}

/// Runs `command` in this process's place: the keys' signals are left to it, and its code is this process's. It
/// returns only if that cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    super::signals::forget_watchers();
    match signals::watch(&[Signal::Interrupt, Signal::Quit], drop).and_then(|()| command.status()) {
        Ok(status) => exit_like(status),
        Err(error) => error,
    }
}

/// A detached process never had the terminal.
pub fn leave_terminal() -> io::Result<()> {
    Ok(())
}

/// Windows has no such limit.
pub fn raise_open_file_limit(_wanted: u64) -> io::Result<()> {
    Ok(())
}

/// The system's id for the user, as text.
pub fn user_id() -> String {
    super::security::user().unwrap_or_default().to_owned()
}
