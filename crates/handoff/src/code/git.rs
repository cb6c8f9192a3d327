//! Runs git so that it starts no hook, dials nothing, and is not redirected by inherited variables.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use baton_session::text::one_line;
use baton_state::Env;

use super::Error;

/// These say where git and the user's settings are, and not which repository is meant.
const INHERITED: [&str; 5] = [
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_EXEC_PATH",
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

const SETTINGS: [(&str, &str); 9] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.ignoreStat", "false"),
    ("core.protectHFS", "true"),
    ("core.protectNTFS", "true"),
    ("core.safecrlf", "false"),
    ("core.splitIndex", "false"),
    ("core.untrackedCache", "false"),
    ("submodule.recurse", "false"),
];

/// A few small trees can list billions of files.
const MOST_OUTPUT: u64 = 64 << 20;

#[derive(Clone)]
pub(crate) struct Git<'a> {
    pub env: &'a Env,
    dir: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    settings: Vec<(String, String)>,
    patience: Option<Duration>,
}

impl<'a> Git<'a> {
    pub fn new(env: &'a Env, dir: &Path) -> Self {
        Self {
            env,
            dir: dir.into(),
            variables: VARIABLES.map(|(name, value)| (name, value.into())).into(),
            settings: SETTINGS.map(|(key, value)| (key.into(), value.into())).into(),
            patience: None,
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

    /// A command that takes longer is ended.
    pub fn within(self, patience: Duration) -> Self {
        Self { patience: Some(patience), ..self }
    }

    /// With another index, in which every file is meant whatever the sparse checkout says.
    pub fn index(self, path: &Path) -> Self {
        self.var("GIT_INDEX_FILE", path)
            .setting("core.sparseCheckout", "false")
            .setting("index.sparse", "false")
    }

    pub fn run(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>, Error> {
        self.stream(args, Self::input(input)?, |out| {
            let mut bytes = Vec::new();
            if out.take(MOST_OUTPUT).read_to_end(&mut bytes)? as u64 == MOST_OUTPUT {
                return Err(io::Error::other("it lists too many files"));
            }
            Ok(bytes)
        })
    }

    /// For a command whose output does not matter.
    pub fn call(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<(), Error> {
        self.run(args, input).map(drop)
    }

    pub fn text(&self, args: &[&str], input: &[u8]) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.run(args, input)?).trim_end().to_owned())
    }

    /// For a command that says "no" by failing in silence.
    pub fn ask(&self, args: &[&str]) -> Result<Option<String>, Error> {
        match self.text(args, b"") {
            Err(Error::Git { message, .. }) if message == "exit status: 1" => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn copy(&self, args: &[&str], input: &[u8], to: &mut dyn Write) -> Result<(), Error> {
        self.stream(args, Self::input(input)?, |out| io::copy(out, to).map(drop))
    }

    /// Input and errors go through files, so that no pipe can fill while another is read.
    pub fn input(bytes: &[u8]) -> Result<File, Error> {
        let fill = |mut file: File| file.write_all(bytes).and_then(|()| file.rewind()).map(|()| file);
        tempfile::tempfile().and_then(fill).map_err(Error::io("write", "a temporary file"))
    }

    pub fn stream<T>(
        &self,
        args: &[impl AsRef<OsStr>],
        input: File,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, Error> {
        let mut command = self.env.command_in("git", &self.dir);
        for name in self.env.var_names().filter(|name| name.starts_with("GIT_") && !INHERITED.contains(name))
        {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned()).env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (at, (key, value)) in self.settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        let mut errors = Self::input(b"")?;
        let stderr = errors.try_clone().map_err(Error::io("run", "git"))?;
        let mut child = match command.args(args).stdin(input).stdout(Stdio::piped()).stderr(stderr).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.dir.is_dir() => Err(Error::NoGit),
            other => other.map_err(Error::io("run git in", &self.dir)),
        }?;
        let out = child.stdout.take().ok_or_else(|| io::Error::other("it has no output"));
        let result = watch(&mut child, self.patience, || read(&mut BufReader::new(out?)));
        let status = child.wait().map_err(Error::io("run", "git"))?;
        let mut said = Vec::new();
        errors
            .rewind()
            .and_then(|()| errors.take(8192).read_to_end(&mut said))
            .map_err(Error::io("run", "git"))?;
        let said = String::from_utf8_lossy(&said).replace('\n', " ");
        let message = match result {
            Ok(value) if status.success() => return Ok(value),
            _ if !status.success() && !said.is_empty() => one_line(&said, 600),
            Ok(_) => status.to_string(),
            Err(source) if source.kind() == io::ErrorKind::Other => source.to_string(),
            Err(source) => {
                return Err(Error::Io { verb: "pass on the output of", path: "git".into(), source });
            }
        };
        let command = args.first().map(|name| name.as_ref().to_string_lossy().into()).unwrap_or_default();
        Err(Error::Git { command, message })
    }
}

/// Runs `read`, and kills `child` if that takes too long.
fn watch<T>(
    child: &mut Child,
    patience: Option<Duration>,
    read: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    let Some(patience) = patience else { return read() };
    let (reading, has_read) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let is_late = move || has_read.recv_timeout(patience) == Err(RecvTimeoutError::Timeout);
        let watcher = scope.spawn(move || is_late() && child.kill().is_ok());
        let result = read();
        drop(reading);
        match watcher.join() {
            Ok(false) => result,
            _ => Err(io::Error::other(format!("it took more than {} s", patience.as_secs()))),
        }
    })
}

/// For a command's `--stdin`.
pub(crate) fn lines(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| format!("{}\n", item.as_ref()).into_bytes()).collect()
}
