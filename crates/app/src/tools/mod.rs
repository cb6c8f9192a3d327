//! What an agent can do through tool calls, and how baton knows which of its sessions is calling.
//!
//! The caller is worked out on every call, since one server outlives `/clear` and may serve many sessions.

mod channel;
mod history;
mod live;

use std::time::Duration;

use baton_agents::Agent;
use baton_agents::live::{CallerHints, CallingSession};
use baton_history::shared::Searches;
use baton_live::Client;
use baton_live::protocol::Announcement;
use baton_os::process::Process;
use baton_session::SessionKey;
use serde_json::{Map, Value};

use crate::{App, AppError, ErrorCode};
pub use history::{HistoryCaller, HistoryOrigin, LocalHistory, SessionSelector};
pub use live::{LiveCaller, UnreadMessages};

/// How long a history tool waits for a daemon that it can do without.
const TIMEOUT: Duration = Duration::from_secs(2);

/// baton, as the tools of one running agent.
pub struct AgentTools {
    app: App,
    agent: Agent,
    /// It starts the daemon, so the history tools use it only to reach another host.
    daemon: Client,
    searches: Searches,
}

impl AgentTools {
    pub fn new(app: &App, agent: Agent) -> Result<Self, AppError> {
        Ok(Self { app: app.for_tool_call(None), agent, daemon: app.daemon()?, searches: Searches::default() })
    }

    /// What a call shows of the session that made it. A plugin's own fields are taken out of `arguments`.
    pub fn calling_session(
        &self,
        meta: &Map<String, Value>,
        arguments: &mut Map<String, Value>,
    ) -> CallingSession {
        self.agent
            .caller(&self.app.env, &mut CallerHints { meta, arguments, ancestors: &Process::ancestors() })
    }

    /// For a tool that must know which session is calling.
    pub fn live_caller(&self, calling: CallingSession) -> Result<LiveCaller<'_>, AppError> {
        let (session, process) = self.identify(calling)?;
        // A process that serves many sessions outlives them, so it is no sign that this one is open.
        if process.is_some() && self.agent.is_exclusive() {
            self.daemon.announce(self.announcement(&session, process))?;
        }
        Ok(LiveCaller::new(self, session))
    }

    /// For a tool that reads sessions. A subagent, or a session that only a daemon could name, stays unknown, and
    /// then sees no private session, not even its own.
    pub fn history_caller(&self, calling: CallingSession) -> Result<HistoryCaller<'_>, AppError> {
        let session = match calling {
            CallingSession::Session { id, .. } => Some(SessionKey::new(self.agent.name(), id)),
            CallingSession::AsAnnounced => {
                self.daemon_if_running().session_of(self.agent, Process::ancestors()).ok().flatten()
            }
            CallingSession::Unknown(_) if calling == CallingSession::subagent() => None,
            CallingSession::Unknown(missing) => {
                return Err(AppError::new(ErrorCode::CallerUnverified, missing));
            }
        };
        Ok(HistoryCaller::new(self, session))
    }

    /// For a tool that does without knowing which session is calling.
    pub fn any_caller(&self, calling: CallingSession) -> HistoryCaller<'_> {
        self.history_caller(calling).unwrap_or_else(|_| HistoryCaller::new(self, None))
    }

    fn identify(&self, calling: CallingSession) -> Result<(SessionKey, Option<Process>), AppError> {
        let missing = match calling {
            CallingSession::Session { id, process } => {
                return Ok((SessionKey::new(self.agent.name(), id), process));
            }
            CallingSession::AsAnnounced => match self.daemon.session_of(self.agent, Process::ancestors())? {
                Some(session) => return Ok((session, None)),
                None => format!(
                    "no hook of {} has said which session this is; the user can run `baton setup`, and then \
                     start the agent again",
                    self.agent.label()
                ),
            },
            CallingSession::Unknown(missing) => missing.to_owned(),
        };
        Err(AppError::new(ErrorCode::CallerUnbound, missing))
    }

    fn announcement(&self, session: &SessionKey, process: Option<Process>) -> Announcement {
        let is_exclusive = self.agent.is_exclusive();
        Announcement {
            key: session.clone(),
            cwd: self.cwd(),
            process,
            is_exclusive,
            prompt: None,
            report: Default::default(),
        }
    }

    fn cwd(&self) -> Option<String> {
        self.app.env.cwd().to_str().map(str::to_owned)
    }

    fn daemon_if_running(&self) -> Client {
        Client::if_running(&self.app.env).with_timeout(TIMEOUT)
    }
}
