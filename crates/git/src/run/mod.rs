//! Runs git so that it starts no hook, dials nothing, and is not redirected by inherited variables.

mod ending;
mod version;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use baton_os::FileError;
use baton_os::fs::{disk_full_error, free_bytes};
use baton_os::platform::NULL_DEVICE;
use baton_state::Env;

use crate::Error;
use ending::{Ended, watch};

pub use ending::TOO_LARGE;
pub use version::Version;

/// These say where git and the user's settings are, and not which repository is meant.
const INHERITED: [&str; 5] = [
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_EXEC_PATH",
];

/// These say how the user connects.
const CONNECTION: [&str; 8] = [
    "GIT_ASKPASS",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_SSH_VARIANT",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "GIT_SSL_CERT",
    "GIT_SSL_KEY",
];

const VARIABLES: [(&str, &str); 8] = [
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_LFS_SKIP_SMUDGE", "1"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

const SETTINGS: [(&str, &str); 10] = [
    // Before 2.36, git would run a program named `false`.
    ("core.fsmonitor", ""),
    ("core.hooksPath", NULL_DEVICE),
    ("core.ignoreStat", "false"),
    ("core.longpaths", "true"),
    ("core.protectHFS", "true"),
    ("core.protectNTFS", "true"),
    ("core.safecrlf", "false"),
    ("core.splitIndex", "false"),
    ("core.untrackedCache", "false"),
    ("submodule.recurse", "false"),
];

/// A few small trees can list billions of files.
const MAX_OUTPUT: u64 = 64 << 20;

#[derive(Clone)]
pub struct Git<'a> {
    pub env: &'a Env,
    dir: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    settings: Vec<(String, String)>,
    timeout: Option<Duration>,
    /// A folder, and the most bytes that it may come to hold.
    room: Option<(PathBuf, u64)>,
}

impl<'a> Git<'a> {
    pub fn new(env: &'a Env, dir: &Path) -> Self {
        Self {
            env,
            dir: dir.into(),
            variables: VARIABLES.map(|(name, value)| (name, value.into())).into(),
            settings: safety_settings(env)
                .chain(SETTINGS)
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
            timeout: None,
            room: None,
        }
    }

    pub fn var(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn setting(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((key.into(), value.into()));
        self
    }

    /// It may dial by these protocols, which are separated by colons.
    pub fn connecting(self, protocols: &str) -> Self {
        let env = self.env;
        let given = CONNECTION.into_iter().filter_map(|name| Some((name, env.var(name)?)));
        given.fold(self.var("GIT_ALLOW_PROTOCOL", protocols), |git, (name, value)| git.var(name, value))
    }

    /// A command that takes longer is ended.
    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// A command that adds more than so many bytes to this folder is ended too.
    pub fn adding_at_most(self, bytes: u64, folder: PathBuf) -> Self {
        let most = ending::bytes_in(&folder) + bytes;
        Self { room: Some((folder, most)), ..self }
    }

    /// With another index, in which every file is meant whatever the sparse checkout says.
    pub(crate) fn index(self, path: &Path) -> Self {
        self.var("GIT_INDEX_FILE", path)
            .setting("core.sparseCheckout", "false")
            .setting("index.sparse", "false")
    }

    pub fn run(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>, Error> {
        self.stream(args, Self::input(input)?, read_all)
    }

    /// For a command whose output does not matter.
    pub fn call(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<(), Error> {
        self.run(args, input).map(drop)
    }

    pub fn text(&self, args: &[&str], input: &[u8]) -> Result<String, Error> {
        Ok(trimmed(&self.run(args, input)?))
    }

    /// For a command that says "no" with the exit code 1. It may warn of the user's settings meanwhile.
    pub fn ask(&self, args: &[&str]) -> Result<Option<String>, Error> {
        match self.execute(args, Self::input(b"")?, read_all)? {
            Ended { read: Ok(_), status, .. } if status.code() == Some(1) => Ok(None),
            ended => Ok(Some(trimmed(&ended.result()?))),
        }
    }

    pub fn copy(&self, args: &[&str], input: &[u8], to: &mut dyn Write) -> Result<(), Error> {
        self.stream(args, Self::input(input)?, |out| io::copy(out, to).map(drop))
    }

    /// Input and errors go through files, so that no pipe can fill while another is read.
    pub(crate) fn input(bytes: &[u8]) -> Result<File, FileError> {
        let fill = |mut file: File| file.write_all(bytes).and_then(|()| file.rewind()).map(|()| file);
        tempfile::tempfile().and_then(fill).map_err(FileError::at("write", "a temporary file"))
    }

    pub(crate) fn stream<T>(
        &self,
        args: &[impl AsRef<OsStr>],
        input: File,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, Error> {
        self.execute(args, input, read)?.result()
    }

    fn command(&self) -> Command {
        let mut command = self.env.command_in("git", &self.dir);
        for name in self.env.var_names().filter(|name| name.starts_with("GIT_") && !INHERITED.contains(name))
        {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned()).env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (at, (key, value)) in self.settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        command
    }

    fn execute<T>(
        &self,
        args: &[impl AsRef<OsStr>],
        input: File,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<Ended<T>, Error> {
        let mut command = self.command();
        let began = Instant::now();
        let mut errors = Self::input(b"")?;
        let stderr = errors.try_clone().map_err(FileError::at("run", "git"))?;
        let mut child = match command.args(args).stdin(input).stdout(Stdio::piped()).stderr(stderr).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.dir.is_dir() => {
                return Err(Error::NoGit);
            }
            other => other.map_err(FileError::at("run git in", &self.dir))?,
        };
        let out = child.stdout.take().ok_or_else(|| io::Error::other("it has no output"));
        let read = watch(&mut child, self.timeout, self.room.as_ref(), || read(&mut BufReader::new(out?)));
        let status = child.wait().map_err(FileError::at("run", "git"))?;
        let mut said = Vec::new();
        errors
            .rewind()
            .and_then(|()| errors.take(8192).read_to_end(&mut said))
            .map_err(FileError::at("run", "git"))?;
        let said = String::from_utf8_lossy(&said).into_owned();
        // Git says only that it could not write, once for each file.
        let is_full = || free_bytes(&self.dir).is_ok_and(|free| free < 1 << 20);
        if !status.success() && (said.contains("write") || said.contains("create")) && is_full() {
            return Err(FileError::at("write in", &self.dir)(disk_full_error()).into());
        }
        let command: String =
            args.first().map(|name| name.as_ref().to_string_lossy().into()).unwrap_or_default();
        tracing::debug!(command, dir = %self.dir.display(), %status, elapsed = ?began.elapsed(), "ran git");
        Ok(Ended { command, read, status, said })
    }
}

/// Those of the user's `GIT_CONFIG_KEY_n` that say which repositories they trust, as containers set `safe.directory`.
fn safety_settings(env: &Env) -> impl Iterator<Item = (&str, &str)> {
    let count = env.var("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    let setting = |at: usize| {
        Some((
            env.var(&format!("GIT_CONFIG_KEY_{at}"))?,
            env.var(&format!("GIT_CONFIG_VALUE_{at}")).unwrap_or_default(),
        ))
    };
    (0..count).map_while(setting).filter(|(key, _)| key.to_ascii_lowercase().starts_with("safe."))
}

fn read_all(out: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if out.take(MAX_OUTPUT).read_to_end(&mut bytes)? as u64 == MAX_OUTPUT {
        return Err(io::Error::other("it lists too many files"));
    }
    Ok(bytes)
}

fn trimmed(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// For a command's `--stdin`.
pub(crate) fn lines(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| format!("{}\n", item.as_ref()).into_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reason for which a shell's `script`, run as a command of git's, is given up.
    fn reason(script: &str, timeout: Duration) -> String {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path()).with_var("PATH", std::env::var_os("PATH").unwrap());
        let git = Git::new(&env, home.path()).setting("alias.x", format!("!{script}")).within(timeout);
        git.run(&["x"], b"").unwrap_err().to_string()
    }

    #[test]
    #[cfg_attr(windows, ignore = "needs a POSIX shell")]
    fn a_command_that_never_ends_is_ended() {
        let slow =
            reason("echo warning >&2; exec >&-; while kill -0 $PPID; do sleep 1; done", Duration::ZERO);
        assert_eq!(slow, "git x failed: it took more than 0 s");
        assert_eq!(reason("yes", Duration::from_hours(1)), "git x failed: it lists too many files");
    }
}
