//! Lists of sessions: those that other hosts show, and the one that this host shows to each.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use baton_session::name::{self, NameSource};
use baton_session::text::{one_line, printable};
use baton_state::hosts::{Grants, Host};
use parking_lot::Mutex;

use super::RemoteHosts;
use crate::daemon::Daemon;
use crate::daemon::checks::check_remote;
use crate::protocol::remote::{Call, MAX_LISTED};
use crate::protocol::{Activity, DaemonRefusal, LiveSession, Presence};

/// How long a caller waits for other hosts, before it goes by what they said last.
const FRESHNESS_WAIT: Duration = Duration::from_secs(3);
/// In characters, of up to four bytes. A full list of such paths must fit in an answer.
const MAX_PATH: usize = 768;

#[derive(Default)]
pub(super) struct Lists {
    /// When each host's stored list was asked for, so that a slow answer does not replace a later one.
    stored: Mutex<HashMap<String, Instant>>,
    /// Hosts that kept a caller waiting in vain, and have not answered yet.
    overdue: Arc<Mutex<HashSet<String>>>,
    /// This host's own sessions, with when the scan for them began and when the next may.
    own: Mutex<Option<(Instant, Instant, Vec<LiveSession>)>>,
    grants: Mutex<HashMap<String, Grants>>,
}

impl Lists {
    pub fn note_grants(&self, remote_hosts: &RemoteHosts, hosts: &[Host]) {
        let now = hosts.iter().map(|host| (host.id.clone(), host.grants.clone())).collect();
        let before = std::mem::replace(&mut *self.grants.lock(), now);
        let changed = hosts.iter().filter(|host| before.get(&host.id).is_some_and(|old| *old != host.grants));
        remote_hosts.notify_hosts(changed.map(|host| host.id.clone()));
    }
}

impl Daemon {
    /// A session has opened, closed, or changed its name or its privacy.
    pub fn list_changed(&self) {
        let grants = self.remote_hosts.lists.grants.lock();
        let seeing: Vec<String> = grants
            .iter()
            .filter(|(_, grants)| !grants.projects.is_empty())
            .map(|(id, _)| id.clone())
            .collect();
        drop(grants);
        if !seeing.is_empty() {
            self.remote_hosts.notify_hosts(seeing);
        }
    }

    /// Asks all the linked hosts at once, and waits for those that have been answering.
    pub fn ask_each(
        self: &Arc<Self>,
        hosts: impl IntoIterator<Item = String>,
        ask: impl Fn(&Self, &str) -> Result<(), DaemonRefusal> + Clone + Send + 'static,
    ) {
        let hosts = Vec::from_iter(hosts);
        hosts.first().iter().for_each(|_| self.remote_hosts.transport.await_first_attempts());
        let (done, answered) = mpsc::channel();
        let overdue = &self.remote_hosts.lists.overdue;
        let mut awaited = HashSet::new();
        for host in hosts.into_iter().filter(|host| self.remote_hosts.transport.is_linked(host)) {
            let (daemon, done, ask, asked) = (self.clone(), done.clone(), ask.clone(), host.clone());
            let work = move || {
                // A host that fails is shown as it was last, which is all that could be done about it.
                drop(ask(&daemon, &asked));
                let mut overdue = daemon.remote_hosts.lists.overdue.lock();
                overdue.remove(&asked);
                drop(done.send(asked));
            };
            if !overdue.lock().contains(&host) && thread::Builder::new().spawn(work).is_ok() {
                awaited.insert(host);
            }
        }
        let deadline = Instant::now() + FRESHNESS_WAIT;
        while !awaited.is_empty()
            && let Ok(host) = answered.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            awaited.remove(&host);
        }
        let mut overdue = overdue.lock();
        answered.try_iter().for_each(|host| _ = awaited.remove(&host));
        overdue.extend(awaited);
    }

    pub fn refresh_lists(self: &Arc<Self>) -> Result<(), DaemonRefusal> {
        let hosts = self.lock().mailbox.hosts()?;
        self.ask_each(hosts.into_iter().map(|(id, _)| id), Self::refresh_list);
        Ok(())
    }

    pub(super) fn refresh_list(&self, host_id: &str) -> Result<(), DaemonRefusal> {
        let asked_at = Instant::now();
        let (sessions, _) = self.remote_hosts.call::<Vec<LiveSession>>(host_id, &Call::List)?;
        let sessions: Vec<LiveSession> =
            sessions.into_iter().take(MAX_LISTED).filter_map(sanitized_session).collect();
        let mut stored = self.remote_hosts.lists.stored.lock();
        if stored.get(host_id).is_none_or(|at| *at < asked_at) {
            stored.insert(host_id.to_owned(), asked_at);
            self.lock().mailbox.set_listed(host_id, &sessions, self.env.now())?;
        }
        Ok(())
    }

    /// Those of a host that is offline are shown for a day, since a message to one would wait for it.
    pub fn remote_sessions(self: &Arc<Self>) -> Result<Vec<LiveSession>, DaemonRefusal> {
        self.refresh_lists()?;
        let listed = self.lock().mailbox.listed(self.env.now())?;
        let shown = |(session, is_recent): (LiveSession, bool)| {
            if session.host_id.as_ref().is_some_and(|host| self.remote_hosts.transport.is_linked(host)) {
                Some(session)
            } else {
                is_recent.then_some(LiveSession {
                    presence: Presence::Offline,
                    state: Activity::Unknown,
                    limited_until: None,
                    can_wake: false,
                    ..session
                })
            }
        };
        Ok(listed.into_iter().filter_map(shown).collect())
    }

    /// Only this host's own sessions, so nothing is passed on to a third.
    pub(super) fn list_for(&self, host: &Host) -> Result<Vec<LiveSession>, DaemonRefusal> {
        if host.grants.projects.is_empty() {
            return Ok(Vec::new());
        }
        let sessions = self.own_list()?.into_iter();
        let shared = sessions.filter(|each| !each.is_private && host.grants.covers(each.cwd.as_deref()));
        let mut listed = Vec::new();
        for mut each in shared.take(MAX_LISTED) {
            if each.name_source == NameSource::Native {
                (each.name, each.name_source) = self.name_of(&each.key, Some(host))?;
            }
            // One long path or branch must not make the list too long to be taken.
            listed.extend(sanitized_session(LiveSession {
                can_wake: each.can_wake && host.grants.wake,
                ..each
            }));
        }
        Ok(listed)
    }

    /// One scan serves every caller that asked before it began, and scans take at most half of a core.
    fn own_list(&self) -> Result<Vec<LiveSession>, DaemonRefusal> {
        let asked_at = Instant::now();
        let mut own = self.remote_hosts.lists.own.lock();
        match &*own {
            Some((began, _, sessions)) if *began > asked_at => return Ok(sessions.clone()),
            Some((_, next, _)) => thread::sleep(next.saturating_duration_since(Instant::now())),
            None => {}
        }
        let began = Instant::now();
        let sessions = self.local_sessions(None)?;
        *own = Some((began, Instant::now() + began.elapsed(), sessions.clone()));
        Ok(sessions)
    }
}

/// A host may list only its own sessions, and their texts are bounded and made safe to print.
fn sanitized_session(session: LiveSession) -> Option<LiveSession> {
    check_remote(&session.key).ok()?;
    Some(LiveSession {
        name: name::received(&session.name),
        cwd: session.cwd.map(|cwd| one_line(&printable(&cwd), MAX_PATH)),
        branch: session.branch.as_deref().map(name::received),
        presence: if session.presence == Presence::Observed { Presence::Observed } else { Presence::Live },
        conflicts: Vec::new(),
        is_private: false,
        host_id: None,
        host_name: None,
        ..session
    })
}
