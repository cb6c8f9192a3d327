//! What an agent can read of the sessions on this machine and on linked hosts. For this machine's it needs no
//! daemon, and starts none.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_history::shared::{Briefing, Criteria, Findings, Page, SessionProfile, SharedSession, Start, View};
use baton_live::protocol::Presence;
use baton_remote::RemoteHost;
use baton_remote::history::{SharingTerms, Target};
use baton_session::SessionKey;
use baton_state::hosts::Host;
use jiff::Timestamp;

use super::AgentTools;
use crate::resume::{ResumeFrom, ResumeReport, ResumeRequest};
use crate::sessions::NativeSession;
use crate::{App, AppError, ErrorCode, NoPrompts};

pub struct HistoryCaller<'a> {
    tools: &'a AgentTools,
    session: Option<SessionKey>,
    pub app: App,
}

/// One session, by its exact id. With no id, it is the caller's own.
#[derive(Clone, Copy)]
pub struct SessionSelector<'a> {
    pub id: Option<&'a str>,
    pub agent: Option<Agent>,
}

/// Where a result comes from.
pub enum HistoryOrigin {
    Here(LocalHistory),
    Linked(Box<Host>, SharingTerms),
}

pub struct LocalHistory {
    /// The sessions that are open, each with whether a message wakes it.
    pub open: Vec<(SessionKey, bool)>,
    pub has_daemon: bool,
    pub now: Timestamp,
    /// How many sessions could not be read.
    pub unreadable: usize,
}

impl<'a> HistoryCaller<'a> {
    pub(super) fn new(tools: &'a AgentTools, session: Option<SessionKey>) -> Self {
        Self { app: tools.app.for_tool_call(session.clone()), tools, session }
    }

    pub fn search(
        &self,
        host_id: Option<&str>,
        criteria: &Criteria,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<(HistoryOrigin, Findings), AppError> {
        if let Some(remote) = self.remote(host_id)? {
            let reply = remote.find(criteria, cursor, limit)?;
            return Ok((HistoryOrigin::Linked(remote.host.into(), reply.terms), reply.content));
        }
        let mut view = self.view()?;
        let found = view.find(&self.tools.searches, criteria, cursor, limit)?;
        Ok((self.here(&view, found.rows.iter().map(|row| &row.profile)), found))
    }

    pub fn read(
        &self,
        host_id: Option<&str>,
        selector: SessionSelector<'_>,
        start: Start,
        limit: usize,
    ) -> Result<(HistoryOrigin, (SessionProfile, Page)), AppError> {
        if let Some(remote) = self.remote(host_id)? {
            let reply = remote.read(selector.on_host()?, start, limit)?;
            return Ok((HistoryOrigin::Linked(remote.host.into(), reply.terms), reply.content));
        }
        let mut view = self.view()?;
        let session = self.session_in(&mut view, selector)?;
        let page = session.page(&start, limit, self.app.env.now())?;
        Ok((self.here(&view, [&session.profile]), (session.profile, page)))
    }

    pub fn brief(
        &self,
        host_id: Option<&str>,
        selector: SessionSelector<'_>,
    ) -> Result<(HistoryOrigin, (SessionProfile, Briefing)), AppError> {
        if let Some(remote) = self.remote(host_id)? {
            let reply = remote.brief(selector.on_host()?)?;
            return Ok((HistoryOrigin::Linked(remote.host.into(), reply.terms), reply.content));
        }
        let mut view = self.view()?;
        let session = self.session_in(&mut view, selector)?;
        let briefing = view.brief(&session)?;
        Ok((self.here(&view, [&session.profile]), (session.profile, briefing)))
    }

    /// Writes a copy for `target`, and starts nothing.
    pub fn hand_off(
        &self,
        selector: SessionSelector<'_>,
        target: Option<Agent>,
        cwd: Option<PathBuf>,
        budget: Option<usize>,
    ) -> Result<ResumeReport, AppError> {
        let session = NativeSession::new(self.session(selector)?.source);
        let session = session.ok_or_else(|| AppError::usage("that session does not belong to an agent"))?;
        let from = ResumeFrom::Native(Box::new(session));
        let request = ResumeRequest { must_copy: true, cwd, budget, ..ResumeRequest::new(from, target) };
        self.app.run_resume(self.app.plan_resume(request, &NoPrompts)?, &NoPrompts)
    }

    /// A session on this machine that the caller may see.
    pub fn session(&self, selector: SessionSelector<'_>) -> Result<SharedSession, AppError> {
        self.session_in(&mut self.view()?, selector)
    }

    fn session_in(&self, view: &mut View, selector: SessionSelector<'_>) -> Result<SharedSession, AppError> {
        let unknown = "it is not known which session this is; give session_id";
        Ok(match (selector.id, &self.session) {
            (Some(id), _) => view.session(id, selector.agent)?,
            (None, Some(own)) => view.session(&own.id, Some(self.tools.agent))?,
            (None, None) => return Err(AppError::new(ErrorCode::CallerUnverified, unknown)),
        })
    }

    fn view(&self) -> Result<View, AppError> {
        Ok(View::for_agent(&self.app.env, &self.app.settings, self.session.as_slice())?)
    }

    fn remote(&self, host_id: Option<&str>) -> Result<Option<RemoteHost<'_>>, AppError> {
        let Some(id) = host_id else { return Ok(None) };
        let mut remote = RemoteHost::with_id(&self.app.env, &self.tools.daemon, id)?;
        remote.project = self.app.agent_project();
        Ok(Some(remote))
    }

    /// The daemon says which sessions are open if it runs, and otherwise the agents of `among` do.
    fn here<'p>(&self, view: &View, among: impl IntoIterator<Item = &'p SessionProfile>) -> HistoryOrigin {
        let env = &self.app.env;
        let known = self.tools.daemon_if_running().sessions(self.session.as_ref()).ok();
        let has_daemon = known.is_some();
        let open = if let Some(known) = known {
            let open = known
                .into_iter()
                .filter(|each| each.presence != Presence::Observed && each.host_id.is_none());
            open.map(|each| (each.key, each.can_wake)).collect()
        } else {
            let names: Vec<&str> = among.into_iter().map(|profile| profile.session.agent.as_str()).collect();
            let of_agent = |agent: Agent| {
                let running = agent.running(env).into_iter();
                running.map(move |each| (SessionKey::new(agent.name(), each.id), each.route.is_some()))
            };
            Agent::messageable().filter(|agent| names.contains(&agent.name())).flat_map(of_agent).collect()
        };
        HistoryOrigin::Here(LocalHistory { open, has_daemon, now: env.now(), unreadable: view.unreadable() })
    }
}

impl SessionSelector<'_> {
    fn on_host(self) -> Result<Target, AppError> {
        let id = self.id.ok_or_else(|| AppError::usage("with host_id, session_id is required"))?;
        Ok(Target { id: id.to_owned(), agent: self.agent.map(|agent| agent.name().to_owned()) })
    }
}
