//! SessionKey is calling. It is worked out on every call, since one server outlives `/clear` and may serve many.

use std::time::Duration;

use baton_agents::live::{CallerHints, CallingSession, Process};
use baton_live::Client;
use baton_live::protocol::Announcement;
use baton_session::SessionKey;

use super::{Failure, Object, Server};

/// How long a history tool waits for a daemon that it can do without.
const TIMEOUT: Duration = Duration::from_secs(2);

impl Server {
    pub(super) fn evidence(&self, meta: &Object, arguments: &mut Object) -> CallingSession {
        self.agent.caller(&self.env, &mut CallerHints { meta, arguments, ancestors: &Process::ancestors() })
    }

    /// The caller of a live tool.
    pub(super) fn bind(&self, caller: CallingSession) -> Result<SessionKey, Failure> {
        let process = caller_process(&caller);
        let who = self.identify(caller)?;
        // A process that serves many sessions outlives them, so it is no sign that this one is open.
        if process.is_some() && self.agent.is_exclusive() {
            self.daemon.announce(self.announcement(&who, process))?;
        }
        Ok(who)
    }

    pub(super) fn identify(&self, caller: CallingSession) -> Result<SessionKey, Failure> {
        match caller {
            CallingSession::Session { id, .. } => Ok(self.who(id)),
            CallingSession::AsAnnounced => self.daemon.session_of(self.agent, Process::ancestors())?.ok_or_else(|| {
                Failure::unbound(format!(
                    "no hook of {} has said which session this is; the user can run `baton setup`, and then \
                     start the agent again",
                    self.agent.label()
                ))
            }),
            CallingSession::Unknown(missing) => Err(Failure::unbound(missing)),
        }
    }

    /// The caller of a history tool. A subagent, or one that only a daemon could name, goes without, and
    /// then sees no private session, not even its own.
    pub(super) fn viewer(&self, caller: CallingSession) -> Result<Option<SessionKey>, Failure> {
        match caller {
            CallingSession::Session { id, .. } => Ok(Some(self.who(id))),
            CallingSession::AsAnnounced => {
                Ok(self.daemon_if_running().session_of(self.agent, Process::ancestors()).ok().flatten())
            }
            CallingSession::Unknown(_) if caller == CallingSession::subagent() => Ok(None),
            CallingSession::Unknown(missing) => Err(Failure::unverified(missing)),
        }
    }

    pub(super) fn daemon_if_running(&self) -> Client {
        Client::if_running(&self.env).with_timeout(TIMEOUT)
    }

    pub(super) fn announcement(&self, who: &SessionKey, process: Option<Process>) -> Announcement {
        let cwd = self.env.cwd().to_str().map(str::to_owned);
        Announcement { who: who.clone(), cwd, process, is_exclusive: self.agent.is_exclusive(), prompt: None }
    }

    fn who(&self, id: String) -> SessionKey {
        SessionKey { agent: self.agent.name().to_owned(), id }
    }
}

pub(super) fn caller_process(caller: &CallingSession) -> Option<Process> {
    match caller {
        CallingSession::Session { process, .. } => *process,
        CallingSession::AsAnnounced | CallingSession::Unknown(_) => None,
    }
}
