//! Runs one command under every fault, each time from the same home.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::support::{ROOT, TestEnv};

/// What a user would find, in parts. After a fault, each is as it was before or as it is afterwards.
pub type State = BTreeMap<String, String>;

/// A signal is sent at these system calls: those that change a file or start a program.
const CALLS: [&str; 7] = ["write", "pwrite64", "fsync", "/^rename", "/^link", "/^unlink", "/^clone|fork"];
const SIGKILL: i32 = 9;

/// What else a command changes.
#[derive(Clone, Copy)]
enum Beside<'a> {
    Nothing,
    /// A git server's folder.
    Server(&'a Path),
    /// The home of a linked host, whose daemon runs while the command does.
    Host(&'a TestEnv),
}

struct Trial<'a> {
    env: &'a TestEnv,
    beside: Beside<'a>,
    arguments: &'a str,
    state: &'a dyn Fn(&TestEnv) -> State,
    /// Each folder that is put back before a run, and its copy.
    saved: Vec<(&'a Path, PathBuf)>,
    scratch: TempDir,
    before: State,
    after: State,
}

pub fn survives(env: &TestEnv, arguments: &str, state: impl Fn(&TestEnv) -> State) {
    under_faults(&Trial::new(env, Beside::Nothing, arguments, &state), &CALLS);
}

/// For a command that also changes a server's folder. It runs git so often that signals are sent only at one
/// `call`; `inbox::kills` has the other steps.
pub fn survives_with_server(
    env: &TestEnv,
    server: &Path,
    call: &str,
    arguments: &str,
    state: impl Fn(&TestEnv) -> State,
) {
    under_faults(&Trial::new(env, Beside::Server(server), arguments, &state), &[call]);
}

/// For a command that starts the daemon, which must not outlast its home. Only the command is signalled;
/// `live::kills` has the daemon.
pub fn survives_with_daemon(env: &TestEnv, arguments: &str, state: impl Fn(&TestEnv) -> State) {
    survives(env, arguments, |env| at_rest(&[env], state(env)));
}

pub fn survives_with_host(env: &TestEnv, host: &TestEnv, arguments: &str, state: impl Fn(&TestEnv) -> State) {
    let state = |env: &TestEnv| at_rest(&[env, host], state(at_rest(&[env, host], env)));
    under_faults(&Trial::new(env, Beside::Host(host), arguments, &state), &["write", "fsync", "/^rename"]);
}

/// Passes `value` on once the daemons have ended. A killed command may have left one that is still starting.
pub fn at_rest<T>(homes: &[&TestEnv], value: T) -> T {
    for home in homes {
        home.json("service start");
        home.json("service stop");
    }
    value
}

fn under_faults(trial: &Trial<'_>, calls: &[&str]) {
    assert!(!trial.on_disk("read-only"));
    let mut rooms = growing().map(|pages| (pages - 1) * 4096).take_while(|room| *room < 64 << 20);
    assert!(rooms.any(|room| trial.on_disk(&room.to_string())));
    trial.with_closed_pipe();

    let mut kills = 0;
    for call in calls {
        for nth in growing().take_while(|nth| trial.signalled("KILL", call, *nth) == Some(SIGKILL)) {
            trial.signalled("INT", call, nth);
            kills += 1;
        }
    }
    assert!(kills > 1, "it was killed {kills} times");
}

fn replace(folder: &Path, with: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    assert!(Command::new("cp").arg("-a").args([with, folder]).status().unwrap().success());
}

/// 1, 2, 3, 4, 6, 9, 13…
fn growing() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), |n| Some((n + 1).max(n * 3 / 2)))
}

impl<'a> Beside<'a> {
    fn folder(self) -> Option<&'a Path> {
        match self {
            Self::Nothing => None,
            Self::Server(folder) => Some(folder),
            Self::Host(host) => Some(&host.home),
        }
    }

    fn start(self) {
        if let Self::Host(host) = self {
            host.json("service start");
        }
    }
}

impl<'a> Trial<'a> {
    fn new(
        env: &'a TestEnv,
        beside: Beside<'a>,
        arguments: &'a str,
        state: &'a dyn Fn(&TestEnv) -> State,
    ) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folders = [&*env.home].into_iter().chain(beside.folder());
        let saved: Vec<_> = folders.zip(["home", "beside"].map(|name| scratch.path().join(name))).collect();
        saved.iter().for_each(|(folder, copy)| replace(copy, folder));
        let before = state(env);
        beside.start();
        let run = env.run(arguments);
        assert_eq!(run.code, Some(0), "{run}");
        let after = state(env);
        assert_ne!(before, after);
        Self { env, beside, arguments, state, saved, scratch, before, after }
    }

    /// Whether it succeeded.
    fn on_disk(&self, room: &str) -> bool {
        let mut command = self.env.command("unshare");
        command.args(["--mount", "--map-root-user", &format!("{ROOT}/tests/cli/faults/disk")]);
        command.arg(self.scratch.path().join("mount")).arg(room);
        let output = self.run(&format!("room: {room}"), self.wrapped(command));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || said.contains("error: "), "room: {room}\n{said}");
        assert!(!said.contains(".baton-"), "it names a temporary file: {said}");
        assert_eq!(self.litter(), [""; 0], "room: {room}");
        self.recover(&format!("room: {room}"), &output);
        output.status.success()
    }

    fn with_closed_pipe(&self) {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = self.env.baton(self.arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let output = self.run("a closed pipe", command);
        self.recover("a closed pipe", &output);
    }

    /// The signal that ended it. There is none if it makes fewer such calls.
    fn signalled(&self, signal: &str, call: &str, nth: usize) -> Option<i32> {
        let fault = format!("inject={call}:signal={signal}:when={nth}");
        let mut command = self.env.command("strace");
        command.args([
            "-f",
            "-b",
            "execve",
            "-qq",
            "-o",
            "/dev/null",
            "-e",
            &format!("trace={call}"),
            "-e",
            &fault,
        ]);
        let output = self.run(&fault, self.wrapped(command));
        self.recover(&fault, &output);
        output.status.signal()
    }

    fn wrapped(&self, mut wrapper: Command) -> Command {
        wrapper.arg(env!("CARGO_BIN_EXE_baton")).args(shlex::split(self.arguments).unwrap());
        wrapper
    }

    fn run(&self, fault: &str, mut command: Command) -> Output {
        self.saved.iter().for_each(|(folder, copy)| replace(folder, copy));
        self.beside.start();
        let output = command.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() != Some(101) && !said.contains("panicked"), "{fault}\n{said}");
        output
    }

    /// Nothing is half-written, success is not claimed falsely, and a second run finishes the work.
    fn recover(&self, fault: &str, output: &Output) {
        let fault = format!("{fault}\n{}", String::from_utf8_lossy(&output.stderr));
        let found = (self.state)(self.env);
        if output.status.success() {
            assert_eq!(found, self.after, "{fault}");
        }
        for part in found.keys().chain(self.before.keys()) {
            let whole = [self.before.get(part), self.after.get(part)];
            assert!(whole.contains(&found.get(part)), "{part} is {:?} after {fault}", found.get(part));
        }
        self.beside.start();
        let again = self.env.run(self.arguments);
        assert!(again.code == Some(0) || found == self.after, "{again}\nafter {fault}");
        assert_eq!((self.state)(self.env), self.after, "{fault}");
    }

    fn litter(&self) -> Vec<String> {
        let paths = self
            .env
            .files()
            .into_keys()
            .map(|path| path.strip_prefix(&self.env.home).unwrap().display().to_string());
        paths.filter(|path| path.contains("baton-") && path.contains(".tmp")).collect()
    }
}
