//! Continuing work that came as a file: a bundle, or another tool's `handoff.json`.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source};
use baton_bundle::Bundle;
use baton_bundle::handoff_json::{self, Needs};
use baton_git::{self, Applied, ApplyTarget, Checkout, OwnWork};
use baton_handoff::{BundleContext, Error, ResumeOptions, Resumed, hand_over};
use baton_history::Task;
use baton_session::{Provenance, Session};
use baton_state::Env;
use serde::Serialize;
use serde_json::Value;

use crate::AppError;

/// Nothing of it has been acted on yet.
pub struct IncomingSession<'a> {
    source: &'a Source,
    bundle: Option<&'a Bundle>,
    pub session: Session,
    /// `None` for the user's own bundle.
    pub provenance: Option<Provenance>,
    pub readiness: Readiness,
    directory: PathBuf,
    /// A session on this machine that has all of its work, and is to go on in its place.
    local_head: Option<Source>,
}

/// Whether the work can go on here. Finding that out runs nothing that the sender chose.
#[derive(Clone, Debug, Serialize)]
pub struct Readiness {
    /// `None` if no code came with it.
    pub checkout: Option<Checkout>,
    pub needs: Needs,
    pub missing_programs: Vec<String>,
}

impl<'a> IncomingSession<'a> {
    /// `source` is the bundle's session or, with no bundle, an unsigned brief. The sender's directory
    /// means nothing here, so the work continues in `directory`.
    pub fn new(
        env: &Env,
        source: &'a Source,
        bundle: Option<&'a Bundle>,
        directory: &Path,
    ) -> Result<Self, AppError> {
        let directory = env.resolve(directory);
        if !directory.is_dir() {
            return Err(Error::NoDirectory { path: directory, is_recorded: false }.into());
        }
        let unsigned = || {
            let text = std::fs::read(source.path()).map_err(baton_state::Error::io("read", source.path()))?;
            Ok::<_, AppError>(Needs::of(
                &serde_json::from_str::<Value>(&baton_session::text::decode(&text)).unwrap_or_default(),
            ))
        };
        let needs = bundle.map_or_else(unsigned, |bundle| Ok(Needs::of(&bundle.record)))?;
        let checkout = match bundle
            .and_then(|bundle| bundle.manifest.code.as_ref())
            .map(|code| baton_git::inspect(env, &directory, code))
        {
            Some(Err(baton_git::Error::NoGit)) => Some(Checkout::default()),
            other => other.transpose()?,
        };
        Ok(Self {
            source,
            bundle,
            session: source.read_summary()?.session,
            provenance: bundle.map_or(Some(Provenance::Unsigned), |bundle| bundle.verdict.provenance()),
            readiness: Readiness { checkout, missing_programs: needs.missing_programs(env), needs },
            directory,
            local_head: None,
        })
    }

    /// Prefers the head of the task on this machine, if the user's own bundle adds nothing to it.
    pub fn prefer_local_head(&mut self, env: &Env) -> Result<(), AppError> {
        let summary = self.source.read_summary()?;
        let task = self.provenance.is_none().then(|| Task::of(env, self.source, &summary));
        self.local_head = task.and_then(|task| Some(task.head_with_all_of(&summary)?.source.clone()));
        Ok(())
    }

    /// The agent that was asked for, or else the sender's. It must be installed if it is to be started.
    pub fn target(&self, env: &Env, request: &ResumeOptions<'_>) -> Result<Agent, AppError> {
        let own = self.local_head.as_ref().map_or(Agent::named(&self.session.agent), Source::agent);
        let target = request.target.or(own);
        let target = target.ok_or_else(|| Error::NoAgent { path: self.session.path.clone() })?;
        if request.will_launch {
            target.program(env)?;
        }
        Ok(target)
    }

    /// Brings the code in, all or nothing. `None` if there is none.
    pub fn apply(&self, env: &Env, place: ApplyTarget, dry_run: bool) -> Result<Option<Applied>, AppError> {
        let Some((bundle, state)) =
            self.bundle.and_then(|bundle| Some((bundle, bundle.manifest.code.as_ref()?)))
        else {
            return Ok(None);
        };
        let own = OwnWork {
            task: self.session.task.clone(),
            packed_at: bundle.manifest.created_at,
            is_known: self.local_head.is_some(),
        };
        let own = Some(&own).filter(|_| self.provenance.is_none());
        Ok(Some(baton_git::apply(env, &self.directory, state, &bundle.code_folder(), place, own, dry_run)?))
    }

    pub fn resume(
        &self,
        env: &Env,
        request: &ResumeOptions<'_>,
        applied: Option<&Applied>,
    ) -> Result<Resumed, AppError> {
        // A dry run has made no worktree.
        let applied_cwd = applied.map(|applied| applied.cwd.clone()).filter(|cwd| cwd.is_dir());
        let cwd = applied_cwd.or_else(|| self.same_place()).unwrap_or_else(|| self.directory.clone());
        let code = self.bundle.and_then(|bundle| bundle.manifest.code.as_ref());
        let delivery = BundleContext {
            provenance: self.provenance.as_ref(),
            note: self.bundle.and_then(|bundle| bundle.note.as_deref()),
            subagent_changes: self.bundle.map_or(&[], |bundle| &bundle.manifest.subagent_changes),
            checkpoint: self.bundle.and_then(|bundle| handoff_json::checkpoint_id(&bundle.record)),
            lacks_code: applied.is_none() && code.is_some_and(|code| !code.parts().is_empty()),
            code_left_out: code.iter().flat_map(|code| &code.left_out).map(ToString::to_string).collect(),
            subdirectory: code.map_or("", |code| &code.directory),
        };
        let request = ResumeOptions { cwd: Some(cwd), ..request.clone() };
        let mut resumed = match &self.local_head {
            Some(head) => baton_handoff::resume(env, head, &request)?,
            None => hand_over(env, self.source, self.target(env, &request)?, &request, Some(&delivery))?,
        };
        if let Some(unmade) = applied.filter(|applied| request.dry_run && !applied.cwd.is_dir()) {
            resumed.cwd = unmade.cwd.to_string_lossy().into_owned();
        }
        Ok(resumed)
    }

    /// In the sender's repository, the directory that the session ran in.
    fn same_place(&self) -> Option<PathBuf> {
        let root = self.readiness.checkout.as_ref().filter(|checkout| checkout.has_base)?.root.as_ref()?;
        let place = root.join(&self.bundle?.manifest.code.as_ref()?.directory).canonicalize().ok()?;
        Some(place)
            .filter(|place| place.is_dir() && root.canonicalize().is_ok_and(|root| place.starts_with(root)))
    }
}
