//! Removing the copies that baton wrote and nobody worked in.

use baton_handoff::prune;
use baton_history::{Filter, Listed};
use baton_session::Session;
use baton_session::text::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, Prompter};

pub struct PrunePlan {
    copies: Vec<Listed>,
    dry_run: bool,
    yes: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PruneResult {
    /// In a dry run, the copies that would be removed.
    pub removed: Vec<Session>,
    pub dry_run: bool,
    /// One for each copy that could not be removed.
    pub warnings: Vec<String>,
}

impl PrunePlan {
    /// Newest first.
    pub fn sessions(&self) -> Vec<&Session> {
        self.copies.iter().map(|copy| &copy.summary.session).collect()
    }

    pub fn will_ask(&self) -> bool {
        !self.yes && !self.dry_run && !self.copies.is_empty()
    }
}

impl App {
    /// `yes` is the user's consent, given in advance.
    pub fn plan_prune(&self, filter: &Filter, dry_run: bool, yes: bool) -> Result<PrunePlan, AppError> {
        let mut copies = prune::unused_copies(&self.env, filter);
        if let Some(mut view) = self.agent_view()? {
            copies.retain_mut(|Listed { summary, .. }| {
                view.describe(&summary.session).map(|it| summary.session = it).is_some()
            });
        }
        Ok(PrunePlan { copies, dry_run, yes })
    }

    pub fn run_prune(&self, plan: PrunePlan, prompter: &dyn Prompter) -> Result<PruneResult, AppError> {
        let question = format!("Remove {}?", count(plan.copies.len(), "unused copy"));
        if plan.will_ask() && !prompter.confirm(question.into(), "--yes")? {
            return Err(AppError::declined("nothing was removed"));
        }
        let prune::PruneReport { removed, warnings } = match plan.dry_run {
            true => prune::PruneReport { removed: plan.copies, warnings: Vec::new() },
            false => prune::remove(&self.env, plan.copies),
        };
        let removed = removed.into_iter().map(|copy| copy.summary.session).collect();
        Ok(PruneResult { removed, dry_run: plan.dry_run, warnings })
    }
}
