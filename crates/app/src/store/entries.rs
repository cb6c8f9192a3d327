//! Building, reading and moving store entries. An entry is named by the start of its name or session id.

use std::path::PathBuf;

use baton_store::{
    Build, Built, Error, Federated, IndexRow, Indexed, Listing, Saved, ShortBrief, Verification,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{StoreClient, StoreReport, failure, not_one_match};
use crate::{AppError, CheckedReport, Describe, ErrorCode, Message};

#[derive(Serialize, JsonSchema)]
pub struct AutoBuilt {
    #[serde(flatten)]
    pub build: Built,
    pub action: AutoAction,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AutoAction {
    Captured,
    /// The entry was built a moment ago, or has every turn already.
    SkipFresh,
}

#[derive(Serialize, JsonSchema)]
pub struct ShownEntry {
    /// The entry's row of the index.
    #[serde(rename = "handoff")]
    pub entry: IndexRow,
    /// Its `HANDOFF.md`.
    pub markdown: String,
    /// Why the entry does not verify.
    #[serde(skip)]
    pub warning: Option<Message>,
}

#[derive(Serialize, JsonSchema)]
pub struct ShortBriefs {
    /// The entries of long sessions whose brief is short.
    pub candidates: Vec<ShortBrief>,
}

impl StoreClient<'_> {
    pub fn build(&mut self, request: &Build) -> Result<Built, AppError> {
        self.writable()?;
        self.admit(&request.source)?;
        Ok(self.store.build(request)?)
    }

    /// Builds, unless the entry was built in the last `min_fresh_ms`.
    pub fn auto_build(
        &mut self,
        request: &Build,
        min_fresh_ms: u64,
    ) -> Result<StoreReport<AutoBuilt>, AppError> {
        match self.store.check_writable() {
            // Nobody watches such a build, and it must not be lost.
            Err(error @ (Error::NotAgreed { .. } | Error::OutsideProject { .. })) => {
                self.prompter.warn(format!("{error}; this build goes to baton's own store").into());
                self.store.use_own();
            }
            writable => writable?,
        }
        self.admit(&request.source)?;
        let build = self.store.auto(request, min_fresh_ms)?;
        let action = if build.built { AutoAction::Captured } else { AutoAction::SkipFresh };
        Ok(StoreReport::success(AutoBuilt { build, action }))
    }

    pub fn list(&self, project_or_prefix: Option<&str>) -> Result<Listing, AppError> {
        Ok(self.store.list(project_or_prefix)?)
    }

    pub fn show(&self, name: &str) -> Result<ShownEntry, AppError> {
        let (entry, markdown) = self.store.show(name)?;
        let faults = match self.store.verify(name) {
            Ok(verification) => verification.faults.into_iter().map(|fault| fault.reason.into()).collect(),
            Err(error) => vec![error.describe()],
        };
        let warning = (!faults.is_empty()).then(|| {
            Message::join([format!("{} does not verify", entry.id).into(), Message::join(faults, "; ")], ": ")
        });
        Ok(ShownEntry { entry, markdown, warning })
    }

    pub fn verify(&self, name: &str) -> Result<CheckedReport<Verification>, AppError> {
        let report = self.store.verify(name)?;
        let reasons = report.faults.iter().map(|fault| &fault.reason);
        Ok(CheckedReport {
            failure: failure(ErrorCode::Failed, &format!("{} does not verify", report.id), reasons),
            report,
        })
    }

    pub fn move_to_project(&mut self, name: &str, project: &str) -> Result<Saved, AppError> {
        Ok(self.writable()?.rename(name, project)?)
    }

    pub fn retitle(&mut self, name: &str, new_name: &str) -> Result<Saved, AppError> {
        Ok(self.writable()?.retitle(name, new_name)?)
    }

    pub fn merge(&mut self, first: &str, second: &str) -> Result<StoreReport<Saved>, AppError> {
        self.writable()?.merge(first, second).map(StoreReport::success).map_err(not_one_match)
    }

    /// Copies the entries of other stores that verify and are ahead of this store's.
    pub fn import(
        &mut self,
        roots: &[PathBuf],
        dry_run: bool,
    ) -> Result<CheckedReport<StoreReport<Federated>>, AppError> {
        if !dry_run {
            self.writable()?;
        }
        let result = self.store.federate(roots, dry_run)?;
        let reasons = result.failed.iter().map(|entry| &entry.reason);
        let failure = failure(ErrorCode::Failed, "some store entries were not copied", reasons);
        Ok(StoreReport::outcome(result, failure))
    }

    pub fn write_index(&mut self) -> Result<StoreReport<Indexed>, AppError> {
        Ok(StoreReport::success(self.writable()?.index()?))
    }

    pub fn short_briefs(&self) -> Result<StoreReport<ShortBriefs>, AppError> {
        Ok(StoreReport::success(ShortBriefs { candidates: self.store.short_briefs()? }))
    }

    /// An agent may store only a session that it may read. A source that cannot be read at all is left for the
    /// store to refuse, with its own exit codes.
    fn admit(&self, reference: &str) -> Result<(), AppError> {
        if let Some(mut view) = self.app.agent_view()?
            && let Ok(source) = baton_history::resolve(&self.app.env, reference)
            && source.read_summary().is_ok()
        {
            view.admit(&source, reference)?;
        }
        Ok(())
    }
}
