use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use baton_os::fs::native;
use baton_os::platform::{self, HOME_VARIABLE, variable_key};
use baton_os::{FileError, process, temp};
use jiff::Timestamp;

use crate::{Error, Settings};

/// Names another file than `config.toml`.
pub const CONFIG_VARIABLE: &str = "BATON_CONFIG";

/// The variables and working directory that baton runs with, and the directories that follow.
#[derive(Clone, Debug)]
pub struct Env {
    vars: BTreeMap<OsString, OsString>,
    home: PathBuf,
    cwd: PathBuf,
    /// The `roots` settings, each after its agent's name.
    further_roots: Vec<(String, PathBuf)>,
}

impl Env {
    pub fn from_process() -> Result<Self, Error> {
        // Most commands need no directory, so one that has been removed is only a path that leads nowhere.
        let last_known =
            || std::env::var_os("PWD").map(PathBuf::from).filter(|dir| dir.is_absolute() && !dir.exists());
        let cwd =
            std::env::current_dir().ok().or_else(last_known).unwrap_or_else(|| "/(removed directory)".into());
        Self::new(std::env::vars_os(), cwd)
    }

    pub fn new(
        vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        cwd: PathBuf,
    ) -> Result<Self, Error> {
        let vars: BTreeMap<_, _> = vars
            .into_iter()
            .map(|(name, value)| (variable_key(&name.into()).into_owned(), value.into()))
            .collect();
        let home = vars.get(OsStr::new(HOME_VARIABLE)).map(PathBuf::from).filter(|home| home.is_absolute());
        Ok(Self { home: home.ok_or(Error::NoHome)?, vars, cwd, further_roots: Vec::new() })
    }

    /// An environment with a home and nothing else.
    pub fn isolated(home: &Path) -> Self {
        let vars = BTreeMap::from([(HOME_VARIABLE.into(), home.into())]);
        Self { vars, home: home.into(), cwd: home.into(), further_roots: Vec::new() }
    }

    /// With the further folders of sessions that the settings name.
    pub fn with_roots_of(self, settings: &Settings) -> Self {
        let further_roots =
            settings.roots().map(|(agent, root)| (agent.to_owned(), self.resolve(root))).collect();
        Self { further_roots, ..self }
    }

    /// Where an agent keeps the sessions of other accounts than the one that these variables choose.
    pub fn further_roots(&self, agent: &str) -> impl Iterator<Item = &Path> {
        self.further_roots.iter().filter(move |(name, _)| *name == agent).map(|(_, root)| root.as_path())
    }

    pub fn with_var(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.vars.insert(variable_key(name.as_ref()).into_owned(), value.into());
        self
    }

    pub fn with_cwd(self, cwd: &Path) -> Self {
        Self { cwd: self.resolve(cwd), ..self }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A directory that is always there, for a program that must not depend on any.
    pub fn top_dir(&self) -> &Path {
        self.home.ancestors().last().unwrap_or(&self.home)
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The enclosing git checkout, or else the current directory.
    pub fn project_root(&self) -> PathBuf {
        self.checkout_of(self.cwd()).unwrap_or(self.cwd()).to_owned()
    }

    /// The root of the git checkout that `dir` is in. A repository that is the whole home holds dotfiles,
    /// and is not a project.
    pub fn checkout_of<'a>(&self, dir: &'a Path) -> Option<&'a Path> {
        dir.ancestors().take_while(|dir| !self.home().starts_with(dir)).find(|dir| dir.join(".git").exists())
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.raw_var(name)?.to_str()
    }

    fn raw_var(&self, name: &str) -> Option<&OsStr> {
        self.vars
            .get(&*variable_key(name.as_ref()))
            .map(OsString::as_os_str)
            .filter(|value| !value.is_empty())
    }

    pub fn var_names(&self) -> impl Iterator<Item = &str> {
        self.vars.keys().filter_map(|name| name.to_str())
    }

    /// A variable that names a file or directory.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        Some(self.resolve(Path::new(self.raw_var(name)?)))
    }

    /// `path` made absolute, with `~` standing for the home.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let path = &*native(path);
        if let Ok(rest) = path.strip_prefix("~") {
            return self.home.join(rest);
        }
        // The system gives the working directory with no links in it, so its parent is as it is spelt.
        let (mut base, mut rest) = (self.cwd.as_path(), path);
        while let Some((parent, after)) = base.parent().zip(rest.strip_prefix("..").ok()) {
            (base, rest) = (parent, after);
        }
        if rest.as_os_str().is_empty() && base != self.cwd { base.to_owned() } else { base.join(rest) }
    }

    /// The time, which `BATON_TEST_NOW` fixes for tests of baton's output.
    pub fn now(&self) -> Timestamp {
        self.var("BATON_TEST_NOW").and_then(|time| time.parse().ok()).unwrap_or_else(Timestamp::now)
    }

    /// A child process that gets these variables and no others.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = process::command(program.as_ref(), self.raw_var("PATH"));
        command.envs(&self.vars);
        command
    }

    /// Looks for a program on `PATH`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        process::find_program(name, self.raw_var("PATH"), &self.cwd)
    }

    /// The shell for commands that were written for bash. `None` on Windows without Git Bash.
    pub fn posix_shell(&self) -> Option<PathBuf> {
        process::posix_shell(self.raw_var("PATH"))
    }

    /// The same, to be run in `dir`. Some programs believe `PWD` over the system.
    pub fn command_in(&self, program: impl AsRef<OsStr>, dir: &Path) -> Command {
        let mut command = self.command(program);
        command.current_dir(dir).env("PWD", dir);
        command
    }

    /// Creates a folder for its owner alone, which is removed when the result is dropped.
    pub fn temporary_folder(&self, prefix: &str) -> Result<temp::Folder, FileError> {
        let parent = self.path_var(platform::TEMP_VARIABLE).unwrap_or_else(|| platform::TEMP_DIR.into());
        temp::folder(&parent, prefix).map_err(FileError::at("write in", parent))
    }

    pub fn xdg_config(&self) -> PathBuf {
        self.xdg("XDG_CONFIG_HOME", ".config")
    }

    pub fn xdg_data(&self) -> PathBuf {
        self.xdg("XDG_DATA_HOME", ".local/share")
    }

    pub fn xdg_state(&self) -> PathBuf {
        self.xdg("XDG_STATE_HOME", ".local/state")
    }

    pub fn xdg_cache(&self) -> PathBuf {
        self.xdg("XDG_CACHE_HOME", ".cache")
    }

    /// Where programs on Windows keep their settings.
    pub fn app_data(&self) -> PathBuf {
        self.xdg("APPDATA", "AppData/Roaming")
    }

    pub fn config_file(&self) -> PathBuf {
        self.path_var(CONFIG_VARIABLE).unwrap_or_else(|| self.xdg_config().join("baton").join("config.toml"))
    }

    pub fn data_dir(&self) -> PathBuf {
        self.xdg_data().join("baton")
    }

    pub fn state_dir(&self) -> PathBuf {
        self.xdg_state().join("baton")
    }

    /// Everything in it can be deleted.
    pub fn cache_dir(&self) -> PathBuf {
        self.xdg_cache().join("baton")
    }

    /// The XDG specification says to ignore a relative path.
    fn xdg(&self, name: &str, default: &str) -> PathBuf {
        let given = self.raw_var(name).map(PathBuf::from).filter(|path| path.is_absolute());
        native(&given.unwrap_or_else(|| self.home.join(default))).into_owned()
    }
}
