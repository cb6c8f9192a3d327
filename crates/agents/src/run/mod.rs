//! Starting an agent for `baton run`, in a way that lets baton follow that one process. No setting is changed.

mod flags;
mod open_sessions;
mod reports;

use std::ffi::OsString;
use std::path::Path;

use baton_os::process::Process;
use baton_session::Limit;
use baton_state::Env;

pub(crate) use flags::Flags;
pub(crate) use open_sessions::OpenSessions;
pub(crate) use reports::{GrowingFile, PluginReports};

use crate::{Agent, Error};

/// The file in [`Start::folder`] that gets a headless agent's standard output.
pub const STDOUT_FILE: &str = "stdout";
/// The same for its standard error.
pub const STDERR_FILE: &str = "stderr";

#[derive(Clone, Copy, Debug)]
pub struct Start<'a> {
    /// The session to resume. With none, the agent starts what its arguments say.
    pub session: Option<&'a str>,
    /// A headless agent gets it on its standard input, which is for the caller to supply.
    pub prompt: Option<&'a str>,
    pub is_headless: bool,
    /// The user's.
    pub arguments: &'a [String],
    /// A private folder that lasts as long as the agent runs.
    pub folder: &'a Path,
}

/// How to start the agent's program.
pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, OsString)>,
    pub observer: Box<dyn Observer>,
    /// It ends after the prompt's turn, and must be started again to open its window.
    pub is_one_turn: bool,
    /// Why a limit may go unnoticed.
    pub warning: Option<String>,
}

/// Knows which sessions one start of an agent has open.
pub trait Observer {
    /// `processes` are the one that was started and its descendants, nearest first, and none once it has ended.
    /// The session that was active last comes last, where that is known.
    fn sessions(&mut self, processes: &[Process]) -> Vec<SessionState>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionState {
    pub id: String,
    pub activity: Activity,
    /// The process that runs its turns, if the agent names it.
    pub process: Option<Process>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    Working,
    /// Between turns. The transcript says how the last one ended.
    Idle,
    /// Between turns, with a command still running in the background.
    InBackground,
    /// The transcript says whether a turn is running.
    AsRecorded,
    /// Its last request met a limit, which the transcript may not show.
    Limited(Limit),
}

/// The part of an agent's folder that lets `baton run` start it.
pub(crate) trait Runner: Sync {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error>;

    fn flags(&self) -> &'static Flags;
}

impl Invocation {
    pub(crate) fn new(arguments: Vec<String>, observer: impl Observer + 'static) -> Self {
        Self {
            arguments,
            variables: Vec::new(),
            observer: Box::new(observer),
            is_one_turn: false,
            warning: None,
        }
    }
}

impl Start<'_> {
    /// The prompt, if it goes on the command line.
    pub(crate) fn typed_prompt(&self) -> Option<&str> {
        self.prompt.filter(|_| !self.is_headless)
    }

    pub(crate) fn has_flag(&self, names: &[&str]) -> bool {
        self.arguments.iter().any(|word| names.contains(&flags::name_of(word)))
    }

    /// An id for a headless run that starts a new session, since such a run can be over before it has been seen.
    /// `choosing` are the flags that name a session.
    pub(crate) fn new_headless_id(&self, choosing: &[&str]) -> Option<String> {
        let is_new = self.is_headless && self.session.is_none() && !self.has_flag(choosing);
        is_new.then(|| uuid::Uuid::new_v4().to_string())
    }

    /// `before`, the user's arguments, and `after`.
    pub(crate) fn between(&self, before: &[&str], after: &[&str]) -> Vec<String> {
        let own = self.arguments.iter().map(String::as_str);
        before.iter().copied().chain(own).chain(after.iter().copied()).map(str::to_owned).collect()
    }
}

impl Agent {
    /// The agents that `baton run` can start, and move a task to.
    pub fn runnable() -> impl Iterator<Item = Self> {
        Self::writable().filter(|agent| agent.0.runner.is_some())
    }

    pub fn invocation(self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        let unsupported = Error::Unsupported { label: self.label(), action: "run that agent" };
        self.0.runner.ok_or(unsupported)?.invocation(env, start)
    }

    /// What still applies of the user's `arguments` when the agent is started again on the same task: all but
    /// the prompt and the choice of a session.
    pub fn lasting_arguments(self, arguments: &[String]) -> Vec<String> {
        self.0.runner.map(|runner| runner.flags().lasting(arguments)).unwrap_or_default()
    }
}
