//! From what a log has noted to the session's [`Summary`].

use baton_session::text::{count, fingerprint, one_line};
use baton_session::{EventId, Session, is_command, path};
use jiff::Timestamp;

use super::{Log, LogState, PREVIEW_CHARS};
use crate::read::header::Driver;
use crate::{Agent, Source, Summary};

impl LogState {
    /// The last of the work that is not a copy of another session's.
    fn own_work(&self) -> Option<&(EventId, Option<Timestamp>)> {
        let note = self.lineage.as_ref().map(|(note, _)| *note);
        let own = || self.work.iter().filter(|(id, _)| Some(*id) > note);
        own().rfind(|(id, _)| !self.retracted.contains_key(id)).or(own().next())
    }

    /// The live ones among the first requests. A command and its words are one.
    fn first_requests(&self) -> Vec<String> {
        let live = self.previews.iter().filter(|(id, _)| !self.retracted.contains_key(id));
        let live: Vec<_> = live.collect();
        let requests = live.chunk_by(|(id, text), (next, _)| is_command(text) && id + 1 == *next);
        let join = |parts: &[&(EventId, String)]| {
            parts.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join(" ")
        };
        requests.map(|parts| one_line(&join(parts), PREVIEW_CHARS)).collect()
    }
}

impl Log<'_> {
    /// `None` if there was something to read and none of it is in this format.
    pub fn summary(&self) -> Option<Summary> {
        let (state, header, source) = (&*self.state, &self.state.header, self.source);
        if !state.is_recognised && (state.has_records || !state.warnings.is_empty()) {
            return None;
        }
        let (requests, updated_at) = (state.first_requests(), header.updated_at(source.modified));
        let cwd = source.cwd.clone().or(header.cwd.clone());
        let worked_at = state.own_work().map(|(_, at)| at.unwrap_or(updated_at));
        let lineage = state.lineage.as_ref().filter(|_| !self.is_subagent()).map(|(_, it)| it.clone());
        let mut session = Session {
            id: source.id.clone().or(header.id.clone()).unwrap_or_else(|| source.key.clone()),
            agent: header.agent.clone().unwrap_or_else(|| source.format.name().to_owned()),
            project: cwd.as_deref().and_then(|cwd| path::names(cwd).next_back()).map(str::to_owned),
            cwd,
            title: source.title.clone().or(header.title.clone()),
            preview: requests.first().filter(|text| !text.is_empty()).cloned(),
            started_at: Some(header.started_at.unwrap_or(updated_at).min(updated_at)),
            updated_at: Some(updated_at),
            branch: header.branch.clone(),
            model: header.model.clone(),
            is_subagent: self.is_subagent(),
            parent: source.parent.clone().or(header.parent.clone()),
            is_scripted: lineage.is_none()
                && (header.driver == Driver::Script
                    || (header.driver == Driver::Program && requests.len() < 2)),
            task: lineage.as_ref().map(|lineage| lineage.task.clone()).unwrap_or_default(),
            agents: Vec::new(),
            is_head: worked_at.is_some() && !self.is_subagent(),
            path: header.path.clone().unwrap_or_else(|| source.path().to_string_lossy().into_owned()),
            archived: source.is_archived(),
            host: None,
        };
        let earlier = lineage.iter().flat_map(|lineage| &lineage.authors).map(|(agent, _)| agent.clone());
        session.agents = earlier.chain(worked_at.map(|_| session.agent.clone())).collect();
        session.agents.dedup();
        if session.task.is_empty() {
            session.task = own_task(source, &session);
        }
        let detached = state.retracted.values().filter(|is_detached| **is_detached).count();
        let detached = (detached > 0).then(|| {
            format!(
                "{} left the live branch for no known reason, as when two windows write one session; \
                 `baton show {} --off-branch` prints them",
                count(detached, "event"),
                session.reference()
            )
        });
        let more = (state.more_warnings > 0)
            .then(|| format!("{} skipped", count(state.more_warnings, "more damaged record")));
        // An id goes on the agent's command line, where it must not be taken for a flag.
        let is_plain_id = session.id.starts_with(|c: char| c.is_ascii_alphanumeric());
        Some(Summary {
            // A subagent that was only warmed up has a greeting and nothing else.
            has_conversation: state.has_request_or_call || (state.has_reply && !self.is_subagent()),
            is_resumable: source.is_resumable && is_plain_id && !header.is_obsolete && !self.is_subagent(),
            subagents: header.subagents.iter().cloned().collect(),
            warnings: state
                .warnings
                .iter()
                .cloned()
                .chain(more)
                .chain(detached)
                .chain(self.provisional.iter().cloned())
                .collect(),
            earlier_dirs: header.earlier_dirs.clone(),
            worked_at,
            limited_at: state.limited_at,
            quota: state.quota.clone(),
            is_in_turn: header.is_in_turn,
            is_unanswered: state.is_unanswered,
            permissions: header.permissions.clone(),
            forked_from: header.forked_from.clone(),
            opening: state.opening,
            first_own_event: state.lineage.as_ref().map_or(0, |(note, _)| *note),
            lineage,
            session,
        })
    }
}

/// The id of the task that `session` starts.
fn own_task(source: &Source, session: &Session) -> String {
    let agent = &session.agent;
    match &source.id {
        // Where two sessions have one id, the later has a key of its own.
        Some(id) if *id != source.key && !session.is_subagent => format!("{agent}:{}", source.key),
        // A log is named after its file, and many files have one name.
        _ if Agent::named(agent).is_none() => {
            format!("{agent}:{:016x}", fingerprint(&(&session.path, &session.preview)))
        }
        _ => session.reference(),
    }
}
