//! Which sessions are open: by their agent's own word, or by that of a hook or a plugin.

use std::collections::BTreeMap;

use baton_agents::Agent;
use baton_agents::live::{Process, Running};
use baton_session::{SessionKey, frame};
use jiff::{SignedDuration, Timestamp};

use super::checks::check;
use super::hub::{Core, Hub};
use crate::mailbox::{Announced, FeedEvent};
use crate::protocol::{Announcement, DaemonCode, DaemonRefusal, MessageKind, SessionAddress};

/// How long a session counts as there after its last sign, when there is no process to ask.
pub(super) const RECENT: SignedDuration = SignedDuration::from_mins(10);
/// An agent may list a session for this long after its window closed.
const LINGERING: SignedDuration = SignedDuration::from_mins(2);
/// No system has a longer path.
const MAX_CWD: usize = 4_096;

impl Hub {
    pub fn announce(&self, announcement: &Announcement) -> Result<(), DaemonRefusal> {
        let Announcement { who, cwd, process, is_exclusive, prompt } = announcement;
        check(who)?;
        if cwd.as_ref().is_some_and(|cwd| cwd.len() > MAX_CWD) {
            return Err(DaemonRefusal::new(
                DaemonCode::InvalidArgument,
                format!("a directory's path can have at most {MAX_CWD} bytes"),
            ));
        }
        let now = self.env.now();
        let is_replaced = |other: &Announced| {
            other.who != *who && other.who.agent == who.agent && other.process == *process
        };
        if *is_exclusive && process.is_some() {
            let others = self.lock().mailbox.announced(None)?;
            others.iter().filter(|other| is_replaced(other)).try_for_each(|other| self.leave(&other.who))?;
        }
        let core = self.lock();
        let is_same =
            |known: &Announced| known.who == *who && known.left_at.is_none() && known.process == *process;
        let is_news = !core.mailbox.announced(Some(&who.id))?.iter().any(is_same);
        core.mailbox.together(|| {
            core.mailbox.announce(announcement, now)?;
            let Some(prompt) = prompt else { return Ok(()) };
            let mut ids = frame::message_ids(prompt).peekable();
            if ids.peek().is_none() {
                core.mailbox.set_depth(who, 0, now)?;
            }
            ids.try_for_each(|id| core.mailbox.confirm(who, id, now))
        })?;
        self.wake(&core, who);
        drop(core);
        if is_news {
            self.list_changed();
        }
        Ok(())
    }

    pub fn leave(&self, who: &SessionKey) -> Result<(), DaemonRefusal> {
        check(who)?;
        if self
            .lock()
            .mailbox
            .announced(Some(&who.id))?
            .iter()
            .any(|known| known.who == *who && known.left_at.is_some())
        {
            return Ok(());
        }
        self.lock().mailbox.leave(who, self.env.now())?;
        self.list_changed();
        if self.lock().is_followed(who)? {
            // Its last words come before its end.
            self.tails().catch_up(self, who);
            Ok(self.share(
                who,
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
            announced.iter().find(|each| each.who.agent == agent && each.process == Some(*process))
        };
        Ok(processes.iter().find_map(of).map(|found| found.who.clone()))
    }

    /// The open sessions of these agents. It may take a second, so no lock is held.
    pub fn open_sessions(&self, agents: &[Agent]) -> Result<BTreeMap<SessionKey, Running>, DaemonRefusal> {
        let mut open = BTreeMap::new();
        for agent in agents {
            let who =
                |running: &Running| SessionKey { agent: agent.name().to_owned(), id: running.id.clone() };
            open.extend(agent.running(&self.env).into_iter().map(|running| (who(&running), running)));
        }
        let (announced, listening) = {
            let core = self.lock();
            (
                core.mailbox.announced(None)?,
                core.listeners.iter().map(|listener| listener.who.clone()).collect::<Vec<_>>(),
            )
        };
        let now = self.env.now();
        for each in
            announced.into_iter().filter(|each| agents.iter().any(|agent| agent.name() == each.who.agent))
        {
            if (listening.contains(&each.who) && each.left_at.is_none()) || is_open(&each, now) {
                let Announced { who, cwd, process, .. } = each;
                open.entry(who).or_insert_with_key(|who| {
                    let route = Agent::named(&who.agent)
                        .zip(process)
                        .and_then(|(agent, process)| agent.route_for(&self.env, &who.id, process));
                    Running { id: who.id.clone(), cwd, process, route }
                });
            } else if each.left_at.is_some_and(|at| now.duration_since(at).abs() < LINGERING) {
                open.remove(&each.who);
            }
        }
        Ok(open)
    }
}

impl Core {
    pub fn is_followed(&self, who: &SessionKey) -> rusqlite::Result<bool> {
        let place = SessionAddress::local(who.clone());
        Ok(self.followers.iter().any(|follower| follower.target == place)
            || self.exports.iter().any(|export| export.target == *who)
            || !self.subscribers_of(&place)?.is_empty())
    }
}

fn is_open(announced: &Announced, now: Timestamp) -> bool {
    let is_listed = |process| Agent::named(&announced.who.agent).is_some_and(|it| it.lists_all_of(process));
    let holds_it = |process: Process| process.is_alive() && !is_listed(process);
    announced.left_at.is_none()
        && announced.process.map_or(now.duration_since(announced.at).abs() < RECENT, holds_it)
}
