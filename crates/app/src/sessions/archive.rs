//! Compressed copies of sessions, which outlive their agents' clean-up.

use std::path::Path;

use baton_agents::Agent;
use baton_history::archive::{
    self, ArchiveContents, ArchiveReport, Archived, Forgetting, Forgotten, Selection,
};
use baton_history::shared::View;
use baton_history::{Catalog, Filter, Index, Progress, project_name};
use baton_session::SessionKey;
use baton_session::id::{has_part, keep_named};
use baton_session::text::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::prompter::confirm_if_possible;
use crate::{App, AppError, ErrorCode, Prompter};

#[derive(Debug)]
pub enum ArchiveRequest {
    Matching(Filter),
    /// These sessions, even if they were forgotten.
    Named(Vec<String>),
    /// Only against the agents' clean-up: a session that the user deletes loses its copy.
    BeforeCleanup,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ForgetReport {
    /// The session, and then its subagents.
    pub forgotten: Vec<Forgotten>,
}

impl ForgetReport {
    /// `claude:ID and 2 subagents`.
    pub fn subject(&self) -> String {
        subject(&self.forgotten)
    }
}

impl App {
    pub fn archive(&self, request: ArchiveRequest) -> Result<ArchiveReport, AppError> {
        let mut report = match request {
            ArchiveRequest::Named(references) => {
                let sources = references.iter().map(|reference| self.resolve(Some(reference)));
                return Ok(archive::update(
                    &self.env,
                    &Selection::Named(sources.collect::<Result<_, _>>()?),
                )?);
            }
            ArchiveRequest::Matching(filter) => archive::update(&self.env, &Selection::Matching(filter))?,
            ArchiveRequest::BeforeCleanup => archive::before_cleanup(&self.env)?,
        };
        if self.is_inside_agent() {
            // A warning may name a session that the agent must not see.
            report.warnings.clear();
        }
        Ok(report)
    }

    /// Every copy that matches and that the caller may see, whether or not its source is gone.
    pub fn list_archive(&self, filter: &Filter) -> Result<ArchiveContents, AppError> {
        let mut contents = archive::list(&self.env, filter)?;
        for Archived { session, .. } in &mut contents.sessions {
            let repository = session.cwd.as_deref().and_then(|cwd| project_name(&self.env, Path::new(cwd)));
            session.project = repository.or(session.project.take());
        }
        if let Some(mut view) = self.agent_view()? {
            contents
                .sessions
                .retain_mut(|each| view.describe(&each.session).map(|it| each.session = it).is_some());
            contents.bytes = contents.sessions.iter().map(|each| each.bytes).sum();
            contents.warnings.clear();
        }
        Ok(contents)
    }

    /// Removes the copy of a session and of its subagents. Unless `yes`, it asks before it removes the only copy.
    pub fn forget_archived(
        &self,
        reference: &str,
        yes: bool,
        prompter: &dyn Prompter,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<ForgetReport, AppError> {
        let plan = match self.agent_view()? {
            Some(view) => self.plan_forgetting_for_agent(view, reference)?,
            None => Forgetting::plan(&self.env, reference)?,
        };
        let is_only_copy = plan.sessions.iter().any(|session| !session.source_exists);
        if is_only_copy && !yes {
            confirm_loss(&plan, prompter)?;
        }
        let forgotten = plan.carry_out()?;
        if is_only_copy {
            Index::new(&self.env).purge(&Catalog::discover(&self.env, &[]), progress)?;
        }
        Ok(ForgetReport { forgotten })
    }

    /// To an agent, a copy that it may not see does not exist, even as a candidate for a part of an id.
    fn plan_forgetting_for_agent(&self, mut view: View, reference: &str) -> Result<Forgetting, AppError> {
        let scoped = reference.split_once(':').and_then(|(agent, id)| Some((vec![Agent::named(agent)?], id)));
        let (agents, id) = scoped.unwrap_or((Vec::new(), reference));
        let copies =
            archive::list(&self.env, &Filter { agents, subagents: true, ..Filter::default() })?.sessions;
        let mut sessions: Vec<_> = copies.into_iter().map(|copy| copy.session).collect();
        sessions
            .retain(|session| has_part(&session.id, id) && view.session(&session.reference(), None).is_ok());
        keep_named(&mut sessions, id, |session| &session.id);
        let reference = reference.to_owned();
        let session = match &sessions[..] {
            [only] => only,
            [] => return Err(archive::Error::NotArchived { reference }.into()),
            several => {
                let candidates = several.iter().map(|session| session.reference()).collect();
                return Err(archive::Error::Ambiguous { reference, candidates }.into());
            }
        };
        let mut plan = Forgetting::plan(&self.env, &session.reference())?;
        plan.is_exact = session.id == id;
        for copy in &plan.sessions {
            if view.hides(&SessionKey::new(copy.agent, &copy.id))? {
                let refusal = format!("only the user can make the archive forget {}", session.reference());
                return Err(AppError::new(ErrorCode::Failed, refusal));
            }
        }
        Ok(plan)
    }
}

/// Where nobody can be asked, a whole id is consent enough. A part of one could have matched the wrong session.
fn confirm_loss(plan: &Forgetting, prompter: &dyn Prompter) -> Result<(), AppError> {
    let what = subject(&plan.sessions);
    let question = format!("The archive has the only copy of {what}. Remove it for good?");
    match confirm_if_possible(prompter, question, "--yes")? {
        Some(true) => Ok(()),
        Some(false) => Err(AppError::declined("nothing was forgotten")),
        None if plan.is_exact => Ok(()),
        None => Err(AppError::usage(format!("the archive has the only copy of {what}"))
            .hint("give the whole id, or --yes")),
    }
}

fn subject(copies: &[Forgotten]) -> String {
    match copies {
        [] => String::new(),
        [only] => format!("{}:{}", only.agent, only.id),
        [first, subagents @ ..] => {
            format!("{}:{} and {}", first.agent, first.id, count(subagents.len(), "subagent"))
        }
    }
}
