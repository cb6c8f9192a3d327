//! What a known session can do through the daemon.

use baton_agents::live::Running;
use baton_live::Loan;
use baton_live::protocol::{FeedFilter, FetchedMessages, LiveSession, Receipt, Scope, SessionStatus};
use baton_os::process::Process;
use baton_session::SessionKey;

use super::AgentTools;
use crate::AppError;
use crate::share::SessionFiles;

pub struct LiveCaller<'a> {
    tools: &'a AgentTools,
    session: SessionKey,
}

pub struct UnreadMessages {
    pub fetched: FetchedMessages,
    /// The messages count as seen only once this is acknowledged.
    pub loan: Option<Loan>,
}

impl<'a> LiveCaller<'a> {
    pub(super) fn new(tools: &'a AgentTools, session: SessionKey) -> Self {
        Self { tools, session }
    }

    pub fn status(&self) -> Result<SessionStatus, AppError> {
        Ok(self.tools.daemon.status(&self.session)?)
    }

    pub fn other_sessions(&self) -> Result<Vec<LiveSession>, AppError> {
        let mut sessions = self.tools.daemon.sessions(Some(&self.session))?;
        sessions.retain(|other| other.key != self.session);
        Ok(sessions)
    }

    pub fn subscribe(&self, target: &str, filter: FeedFilter) -> Result<SessionStatus, AppError> {
        Ok(self.tools.daemon.subscribe(&self.session, target, filter)?)
    }

    pub fn unsubscribe(&self, target: &str) -> Result<SessionStatus, AppError> {
        Ok(self.tools.daemon.unsubscribe(&self.session, target)?)
    }

    /// Returns how many sessions follow this one.
    pub fn publish(&self, text: &str, reply_to: Option<&str>) -> Result<usize, AppError> {
        Ok(self.tools.daemon.publish(&self.session, text, reply_to)?)
    }

    pub fn send(&self, target: &str, text: &str, reply_to: Option<&str>) -> Result<Receipt, AppError> {
        Ok(self.tools.daemon.send(Some(&self.session), target, text, reply_to)?)
    }

    /// The receipt of one sent message, or those of the latest.
    pub fn receipts(&self, message_id: Option<&str>) -> Result<Vec<Receipt>, AppError> {
        Ok(self.tools.daemon.receipts(Some(&self.session), message_id)?)
    }

    /// Gives only what the agent's own settings let in.
    pub fn unread(&self, max_bytes: usize) -> Result<UnreadMessages, AppError> {
        let AgentTools { app, agent, daemon, .. } = self.tools;
        let process = Process::first_non_shell(&Process::ancestors());
        let running =
            Running { id: self.session.id.clone(), cwd: self.tools.cwd(), process, ..Running::default() };
        let Some(scope) = Scope::Unseen.within(agent.admission(&app.env, &running, None)) else {
            return Ok(UnreadMessages { fetched: FetchedMessages::default(), loan: None });
        };
        let (fetched, loan) = daemon.borrow(&self.session, scope, max_bytes)?;
        Ok(UnreadMessages { fetched, loan: Some(loan) })
    }

    pub fn set_name(&self, name: &str) -> Result<LiveSession, AppError> {
        Ok(self.tools.daemon.set_name(&self.session, name)?)
    }

    pub fn set_private(&self, is_private: bool) -> Result<LiveSession, AppError> {
        Ok(self.tools.daemon.set_private(&self.session, is_private)?)
    }

    pub fn files(&self) -> SessionFiles<'_> {
        self.tools.app.session_files(&self.tools.daemon, &self.session)
    }
}
