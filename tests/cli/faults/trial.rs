//! Runs one command under every fault, each time from the same home.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::support::{ROOT, TestEnv};

/// What a user would find, in parts. After a fault, each is as it was before or as it is afterwards.
pub type State = BTreeMap<String, String>;

/// A signal is sent at these system calls: those that change a file or start a program.
const CALLS: [&str; 7] = ["write", "pwrite64", "fsync", "/^rename", "/^link", "/^unlink", "/^clone|fork"];
const SIGKILL: i32 = 9;

struct Trial<'a> {
    env: &'a TestEnv,
    arguments: &'a str,
    state: &'a dyn Fn(&TestEnv) -> State,
    /// Has the home as it was at first.
    scratch: TempDir,
    before: State,
    after: State,
}

pub fn survives(env: &TestEnv, arguments: &str, state: impl Fn(&TestEnv) -> State) {
    let trial = Trial::new(env, arguments, &state);
    trial.on_disk("read-only");
    let rooms = growing().take_while(|pages| !trial.on_disk(&((pages - 1) * 4096).to_string())).count();
    assert!(rooms > 0, "a full disk did not stop it");
    trial.with_closed_pipe();

    let mut kills = 0;
    for call in CALLS {
        for nth in growing().take_while(|nth| trial.signalled("KILL", call, *nth) == Some(SIGKILL)) {
            trial.signalled("INT", call, nth);
            kills += 1;
        }
    }
    assert!(kills > 1, "it was killed {kills} times");
}

/// 1, 2, 3, 4, 6, 9, 13…
fn growing() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), |n| Some((n + 1).max(n * 3 / 2)))
}

impl<'a> Trial<'a> {
    fn new(env: &'a TestEnv, arguments: &'a str, state: &'a dyn Fn(&TestEnv) -> State) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        assert!(
            env.command("cp")
                .arg("-a")
                .arg(&env.home)
                .arg(scratch.path().join("home"))
                .status()
                .unwrap()
                .success()
        );
        let before = state(env);
        let run = env.run(arguments);
        assert_eq!(run.code, Some(0), "{run}");
        let after = state(env);
        assert_ne!(before, after);
        Self { env, arguments, state, scratch, before, after }
    }

    /// Whether it succeeded.
    fn on_disk(&self, room: &str) -> bool {
        let mut command = self.env.command("unshare");
        command.args(["--mount", "--map-root-user", &format!("{ROOT}/tests/cli/faults/disk")]);
        command.arg(self.scratch.path().join("mount")).arg(room);
        let output = self.run(&format!("room: {room}"), self.wrapped(command));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || said.contains("error: "), "room: {room}\n{said}");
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
        fs::remove_dir_all(&self.env.home).unwrap();
        let mut restore = self.env.command("cp");
        restore.current_dir("/").arg("-a").arg(self.scratch.path().join("home")).arg(&self.env.home);
        assert!(restore.status().unwrap().success());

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
