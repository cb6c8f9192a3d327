use baton_agents::Agent;
use baton_session::Session;
use jiff::{SignedDuration, Timestamp};

use crate::Project;

/// A file on another machine's disk may be dated a little before its last event.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

/// Which sessions are wanted. The default is every top-level one.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty for all.
    pub agents: Vec<Agent>,
    pub project: Option<Project>,
    /// A session matches if it was going on at some time between the two.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub subagents: bool,
}

impl Filter {
    /// A file that was last changed before this need not be opened.
    pub(crate) fn earliest_file_time(&self) -> Option<Timestamp> {
        self.since?.checked_sub(CLOCK_SLACK).ok()
    }

    pub fn admits_agent(&self, session: &Session) -> bool {
        self.agents.is_empty() || self.agents.iter().any(|agent| agent.name() == session.agent)
    }

    pub fn matches(&self, session: &Session) -> bool {
        self.admits_agent(session)
            && (self.subagents || !session.is_subagent)
            && self.project.as_ref().is_none_or(|project| project.holds(session))
            && self.since.is_none_or(|since| session.updated_at >= Some(since))
            && self.until.is_none_or(|until| session.started_at <= Some(until))
    }
}
