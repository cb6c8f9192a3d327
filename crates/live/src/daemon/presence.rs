//! Which sessions are open, as their agent, a hook or a plugin reports.

use std::collections::BTreeMap;

use baton_agents::Agent;
use baton_agents::live::Running;
use baton_os::process::Process;
use baton_session::{SessionKey, frame};
use jiff::{SignedDuration, Timestamp};

use super::checks::check;
use super::{Daemon, DaemonState};
use crate::mailbox::{Announced, FeedEvent};
use crate::protocol::{Announcement, DaemonCode, DaemonRefusal, MessageKind, SessionAddress};

/// How long a session counts as there after its last sign, when there is no process to ask.
pub(super) const RECENT: SignedDuration = SignedDuration::from_mins(10);
/// An agent may list a session for this long after its window closed.
const LINGERING: SignedDuration = SignedDuration::from_mins(2);
/// No system has a longer path.
const MAX_CWD: usize = 4_096;

impl Daemon {
    pub fn announce(&self, announcement: &Announcement) -> Result<(), DaemonRefusal> {
        let Announcement { key, cwd, process, is_exclusive, prompt, report } = announcement;
        check(key)?;
        if cwd.as_ref().is_some_and(|cwd| cwd.len() > MAX_CWD) {
            return Err(DaemonCode::InvalidArgument
                .refuse(format!("a directory's path can have at most {MAX_CWD} bytes")));
        }
        let now = self.env.now();
        let is_replaced = |other: &Announced| {
            other.key != *key && other.key.agent == key.agent && other.process == *process
        };
        if *is_exclusive && process.is_some() {
            let others = self.lock().mailbox.announced(None)?;
            others.iter().filter(|other| is_replaced(other)).try_for_each(|other| self.leave(&other.key))?;
        }
        let mut state = self.lock();
        report.turn.into_iter().for_each(|turn| state.turns.note(key, turn, now));
        let is_same =
            |known: &Announced| known.key == *key && known.left_at.is_none() && known.process == *process;
        let is_new = !state.mailbox.announced(Some(&key.id))?.iter().any(is_same);
        state.mailbox.transaction(|| {
            state.mailbox.announce(announcement, now)?;
            let Some(prompt) = prompt else { return Ok(()) };
            let mut ids = frame::message_ids(prompt).peekable();
            if ids.peek().is_none() {
                state.mailbox.set_depth(key, 0, now)?;
            }
            ids.try_for_each(|id| state.mailbox.confirm(key, id, now))
        })?;
        self.wake(&state, key);
        drop(state);
        if is_new {
            self.list_changed();
        }
        self.note_edits(key, &report.edited)
    }

    /// Unlike [`Self::open_sessions`], it asks no agent, and so is quick enough for a hook.
    pub fn is_announced_open(&self, key: &SessionKey) -> rusqlite::Result<bool> {
        let announced = self.lock().mailbox.announced(Some(&key.id))?;
        let is_open = |each: &Announced| each.left_at.is_none() && each.process.is_none_or(Process::is_alive);
        Ok(announced.iter().any(|each| each.key == *key && is_open(each)))
    }

    pub fn leave(&self, key: &SessionKey) -> Result<(), DaemonRefusal> {
        check(key)?;
        if self
            .lock()
            .mailbox
            .announced(Some(&key.id))?
            .iter()
            .any(|known| known.key == *key && known.left_at.is_some())
        {
            return Ok(());
        }
        self.lock().mailbox.leave(key, self.env.now())?;
        self.list_changed();
        if self.lock().is_followed(key)? {
            // The session's last events are shared before its end is.
            self.tails().catch_up(self, key);
            Ok(self.share(
                key,
                &[FeedEvent::new(MessageKind::SessionEnded, "The session has closed.")],
                None,
            )?)
        } else {
            Ok(())
        }
    }

    pub fn session_of(
        &self,
        agent: &str,
        processes: &[Process],
    ) -> Result<Option<SessionKey>, DaemonRefusal> {
        let announced = self.lock().mailbox.announced(None)?;
        let of = |process: &Process| {
            announced.iter().find(|each| each.key.agent == agent && each.process == Some(*process))
        };
        Ok(processes.iter().find_map(of).map(|found| found.key.clone()))
    }

    /// The open sessions of these agents. It may take a second, so no lock is held.
    pub fn open_sessions(&self, agents: &[Agent]) -> Result<BTreeMap<SessionKey, Running>, DaemonRefusal> {
        let mut open = BTreeMap::new();
        for agent in agents {
            let key =
                |running: &Running| SessionKey { agent: agent.name().to_owned(), id: running.id.clone() };
            open.extend(agent.running(&self.env).into_iter().map(|running| (key(&running), running)));
        }
        let (announced, listening) = {
            let state = self.lock();
            (
                state.mailbox.announced(None)?,
                state.listeners.iter().map(|listener| listener.key.clone()).collect::<Vec<_>>(),
            )
        };
        let now = self.env.now();
        for each in
            announced.into_iter().filter(|each| agents.iter().any(|agent| agent.name() == each.key.agent))
        {
            if (listening.contains(&each.key) && each.left_at.is_none()) || is_open(&each, now) {
                let Announced { key, cwd, process, .. } = each;
                open.entry(key).or_insert_with_key(|key| {
                    let route = Agent::named(&key.agent)
                        .zip(process)
                        .and_then(|(agent, process)| agent.route_for(&self.env, &key.id, process));
                    Running { id: key.id.clone(), cwd, process, route, turn: None }
                });
            } else if each.left_at.is_some_and(|at| now.duration_since(at).abs() < LINGERING) {
                open.remove(&each.key);
            }
        }
        Ok(open)
    }
}

impl DaemonState {
    pub fn is_followed(&self, key: &SessionKey) -> rusqlite::Result<bool> {
        let address = SessionAddress::local(key.clone());
        Ok(self.followers.iter().any(|follower| follower.target == address)
            || self.outbound_feeds.iter().any(|feed| feed.target == *key)
            || !self.subscribers_of(&address)?.is_empty())
    }
}

fn is_open(announced: &Announced, now: Timestamp) -> bool {
    let is_listed = |process| Agent::named(&announced.key.agent).is_some_and(|it| it.lists_all_of(process));
    let holds_it = |process: Process| process.is_alive() && !is_listed(process);
    announced.left_at.is_none()
        && announced.process.map_or(now.duration_since(announced.at).abs() < RECENT, holds_it)
}
