//! Who is calling. It is worked out on every call, since one server outlives `/clear` and may serve many.

use std::time::Duration;

use baton_agents::live::{Caller, Evidence, Process};
use baton_live::Client;
use baton_live::protocol::{Announcement, Who};

use super::{Failure, Object, Server};

/// How long a history tool waits for a daemon that it can do without.
const PATIENCE: Duration = Duration::from_secs(2);

impl Server {
    pub(super) fn evidence(&self, meta: &Object, arguments: &mut Object) -> Caller {
        self.agent.caller(&self.env, &mut Evidence { meta, arguments, ancestors: &Process::ancestors() })
    }

    /// The caller of a live tool.
    pub(super) fn bind(&self, caller: Caller) -> Result<Who, Failure> {
        let process = caller_process(&caller);
        let who = self.identify(caller)?;
        // A process that serves many sessions outlives them, so it is no sign that this one is open.
        if process.is_some() && self.agent.is_exclusive() {
            self.daemon.announce(self.announcement(&who, process))?;
        }
        Ok(who)
    }

    pub(super) fn identify(&self, caller: Caller) -> Result<Who, Failure> {
        match caller {
            Caller::Session { id, .. } => Ok(self.who(id)),
            Caller::AsAnnounced => self.daemon.session_of(self.agent, Process::ancestors())?.ok_or_else(|| {
                Failure::unbound(format!(
                    "no hook of {} has said which session this is; the user can run `baton setup`, and then \
                     start the agent again",
                    self.agent.label()
                ))
            }),
            Caller::Unknown(missing) => Err(Failure::unbound(missing)),
        }
    }

    /// The caller of a history tool. A subagent, or one that only a daemon could name, goes without, and
    /// then sees no private session, not even its own.
    pub(super) fn viewer(&self, caller: Caller) -> Result<Option<Who>, Failure> {
        match caller {
            Caller::Session { id, .. } => Ok(Some(self.who(id))),
            Caller::AsAnnounced => {
                Ok(self.daemon_if_running().session_of(self.agent, Process::ancestors()).ok().flatten())
            }
            Caller::Unknown(_) if caller == Caller::subagent() => Ok(None),
            Caller::Unknown(missing) => Err(Failure::unverified(missing)),
        }
    }

    pub(super) fn daemon_if_running(&self) -> Client {
        Client::if_running(&self.env).with_patience(PATIENCE)
    }

    pub(super) fn announcement(&self, who: &Who, process: Option<Process>) -> Announcement {
        let cwd = self.env.cwd().to_str().map(str::to_owned);
        Announcement { who: who.clone(), cwd, process, is_exclusive: self.agent.is_exclusive(), prompt: None }
    }

    fn who(&self, id: String) -> Who {
        Who { agent: self.agent.name().to_owned(), id }
    }
}

pub(super) fn caller_process(caller: &Caller) -> Option<Process> {
    match caller {
        Caller::Session { process, .. } => *process,
        Caller::AsAnnounced | Caller::Unknown(_) => None,
    }
}
