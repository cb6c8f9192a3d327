//! Which session, on which host, a target means.

use std::sync::Arc;

use baton_session::SessionKey;

use crate::daemon::Daemon;
use crate::daemon::checks::{split, split_host};
use crate::protocol::{DaemonCode, DaemonRefusal, HERE, SessionAddress};

impl Daemon {
    /// The one session that `caller` may know by this id. An id that two hosts have routes nowhere.
    pub fn locate(
        self: &Arc<Self>,
        target: &str,
        caller: Option<&SessionKey>,
    ) -> Result<SessionAddress, DaemonRefusal> {
        match self.locate_known(target, caller) {
            Err(DaemonRefusal { code: DaemonCode::SessionNotFound, .. })
                if !self.lock().mailbox.hosts()?.is_empty() =>
            {
                self.refresh_lists()?;
                self.locate_known(target, caller)
            }
            found => found,
        }
    }

    /// By what other hosts have said so far.
    pub fn locate_known(
        &self,
        target: &str,
        caller: Option<&SessionKey>,
    ) -> Result<SessionAddress, DaemonRefusal> {
        let (session, host) = split_host(target)?;
        let (agent, id) = split(session)?;
        let mut remote = self.lock().mailbox.remote_sessions(id)?;
        remote.retain(|(address, _)| {
            agent.is_none_or(|agent| agent.name() == address.key.agent)
                && host.is_none_or(|host| address.host_id.as_ref().is_some_and(|id| id.starts_with(host)))
        });
        let local = match host {
            None | Some(HERE) => self.resolve(session, caller).map(SessionAddress::local),
            Some(_) => Err(DaemonCode::SessionNotFound.refuse(format!("no session has the id {target}"))),
        };
        // One that has left its host's list counts only if nothing else has the id.
        if local.is_ok() || remote.iter().any(|(_, is_current)| *is_current) {
            remote.retain(|(_, is_current)| *is_current);
        }
        let mut found: Vec<SessionAddress> = remote.into_iter().map(|(address, _)| address).collect();
        match local {
            Err(DaemonRefusal { code: DaemonCode::SessionNotFound, .. }) if !found.is_empty() => {}
            local => found.insert(0, local?),
        }
        if let [only] = &found[..] {
            return Ok(only.clone());
        }
        let all: Vec<String> = found.iter().map(SessionAddress::exact_reference).collect();
        let message = format!("several sessions have this id; write {}", all.join(" or "));
        Err(DaemonCode::SessionAmbiguous.refuse(message))
    }
}
