//! Sessions that are open now: which they are, who is calling, and how a message reaches one.

mod hook;
pub(crate) mod plugin;
mod registry;
pub(crate) mod shell;

use baton_session::Action;
use baton_state::Env;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use baton_os::process::Process;
pub use hook::{HookCall, HookPhase};

pub(crate) use hook::HookSpec;
pub(crate) use plugin::PluginFile;
pub(crate) use registry::Registry;

use crate::Agent;
use crate::read::json::Json;

/// Of an agent that is woken through a socket of its own.
pub(crate) const NO_WAKING: Option<&str> = match baton_os::ipc::HAS_UNIX_SOCKETS {
    true => None,
    false => Some("baton cannot wake it on Windows, so a message waits for its next prompt or tool call"),
};

/// A session that its agent itself says is open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Running {
    pub id: String,
    pub cwd: Option<String>,
    pub process: Option<Process>,
    /// What [`Agent::push`] needs, such as a socket. `None` if there is no safe way to wake it.
    pub route: Option<String>,
    /// `None` if its agent does not say.
    pub turn: Option<TurnState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnState {
    Working,
    /// It has asked its user for a permission or an answer.
    Waiting,
    Idle,
}

/// A message on its way into a session.
#[derive(Clone, Copy, Debug)]
pub struct Push<'a> {
    pub id: &'a str,
    /// One line, for the screen. It is the sender's own choice.
    pub sender: &'a str,
    /// Already framed for the model.
    pub text: &'a str,
}

/// No reason holds any of the message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushError {
    /// It certainly did not arrive, so it can be tried again.
    NotSent(String),
    /// It may have.
    Uncertain(String),
}

/// What an MCP server has that the model did not write.
#[derive(Debug)]
pub struct CallerHints<'a> {
    /// The `_meta` of the call.
    pub meta: &'a Map<String, Value>,
    /// The call's arguments. Whatever a hook or plugin put there is taken out.
    pub arguments: &'a mut Map<String, Value>,
    /// The server's parent, and its parents.
    pub ancestors: &'a [Process],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallingSession {
    Session {
        id: String,
        process: Option<Process>,
    },
    /// Whichever session a hook or plugin last announced for the nearest of the ancestors.
    AsAnnounced,
    /// It says what is missing.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    All,
    /// Only the feeds that the session itself has subscribed to.
    Feeds,
    Nothing,
}

impl CallerHints<'_> {
    pub(crate) fn meta_text(&self, key: &str) -> Option<&str> {
        self.meta.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn session(&self, id: &str) -> CallingSession {
        CallingSession::Session { id: id.to_owned(), process: Process::first_non_shell(self.ancestors) }
    }
}

impl CallingSession {
    pub fn subagent() -> Self {
        Self::Unknown("a subagent is not a session of its own; its parent can make this call".to_owned())
    }
}

impl Agent {
    pub(crate) fn messenger(self) -> &'static dyn Messenger {
        self.0.messenger.unwrap_or(&NoMessenger)
    }

    /// It starts no agent and no service, and returns within a second or two.
    pub fn running(self, env: &Env) -> Vec<Running> {
        self.messenger().running(env)
    }

    /// Whether a window has the session open. `None` if the agent does not say.
    pub fn has_window(self, env: &Env, id: &str) -> Option<bool> {
        self.messenger().has_window(env, id)
    }

    /// Whether [`Self::running`] has every open session of this process. A hook's word then counts for
    /// nothing, since the one that tells of the end can be missed.
    pub fn lists_all_of(self, process: Process) -> bool {
        self.messenger().lists_all_of(process)
    }

    /// The route to a session that only a hook has told of, if it has a safe one.
    pub fn route_for(self, env: &Env, id: &str, process: Process) -> Option<String> {
        self.messenger().route_for(env, id, process)
    }

    /// Wakes the session, or joins its turn. It may take some seconds.
    pub fn push(self, env: &Env, session: &Running, push: Push<'_>) -> Result<(), PushError> {
        self.messenger().push(env, session, push)
    }

    /// Whether [`Self::push`] works only in an MCP server that the agent has started, and `env` is such a server's.
    pub fn is_woken_by_server(self, env: &Env) -> bool {
        self.messenger().is_woken_by_server(env)
    }

    /// What the agent lets reach the session's model without asking its user. A hook or a tool is no way
    /// round that. A hook knows the `permission_mode` of the moment.
    pub fn admission(self, env: &Env, session: &Running, permission_mode: Option<&str>) -> Admission {
        self.messenger().admission(env, session, permission_mode)
    }

    /// Which session is calling an MCP server that this agent started. It is asked on every call.
    pub fn caller(self, env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        self.messenger().caller(env, hints)
    }

    /// Whether a process shows one session at a time.
    pub fn is_exclusive(self) -> bool {
        self.messenger().is_exclusive()
    }
}

/// The part of an agent's folder that knows its running sessions.
pub(crate) trait Messenger: Sync {
    fn running(&self, _env: &Env) -> Vec<Running> {
        Vec::new()
    }

    fn has_window(&self, _env: &Env, _id: &str) -> Option<bool> {
        None
    }

    fn lists_all_of(&self, _process: Process) -> bool {
        false
    }

    fn route_for(&self, _env: &Env, _id: &str, _process: Process) -> Option<String> {
        None
    }

    fn push(&self, _env: &Env, _session: &Running, _push: Push<'_>) -> Result<(), PushError> {
        Err(PushError::NotSent("its agent cannot be woken from outside".to_owned()))
    }

    fn is_woken_by_server(&self, _env: &Env) -> bool {
        false
    }

    fn caller(&self, _env: &Env, _hints: &mut CallerHints<'_>) -> CallingSession {
        CallingSession::AsAnnounced
    }

    /// Whether a process shows one session at a time.
    fn is_exclusive(&self) -> bool {
        false
    }

    /// The hooks that its settings need.
    fn hooks(&self) -> &'static [HookSpec] {
        &[]
    }

    /// False where it calls a hook for something else than the hook's name says.
    fn wants_hook(&self, _input: Json<'_>) -> bool {
        true
    }

    /// What a tool does, by the name and the input that a hook is given.
    fn action(&self, _tool: &str, _input: Json<'_>) -> Option<Action> {
        None
    }

    /// `context` may be empty.
    fn hook_answer(&self, event: &str, notice: &str, context: &str) -> String {
        hook::usual_answer(event, notice, context)
    }

    fn admission(&self, _env: &Env, _session: &Running, _permission_mode: Option<&str>) -> Admission {
        Admission::All
    }

    /// Whether the agent wrote this prompt itself, to go on after a usage limit.
    fn is_continuation(&self, _prompt: &str) -> bool {
        false
    }

    fn folded<'a>(&self, _prompt: &'a str) -> Option<&'a str> {
        None
    }

    /// Keeps a hook's context from closing whatever the agent wraps it in.
    fn guard_context(&self, _context: &mut String) {}

    fn plugin(&self) -> &'static [PluginFile] {
        &[]
    }
}

/// Answers for an agent whose running sessions baton cannot reach.
struct NoMessenger;

impl Messenger for NoMessenger {
    fn caller(&self, _env: &Env, _hints: &mut CallerHints<'_>) -> CallingSession {
        CallingSession::Unknown("the sessions of this agent cannot send or receive messages".to_owned())
    }

    fn admission(&self, _env: &Env, _session: &Running, _permission_mode: Option<&str>) -> Admission {
        Admission::Nothing
    }
}
