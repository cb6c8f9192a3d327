//! Continuing work that came as a file: a bundle, or another tool's `handoff.json`.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source, Summary};
use baton_bundle::Bundle;
use baton_bundle::handoff_json::{self, Needs};
use baton_git::{Applied, ApplyTarget, Arrival, Checkout, CodeState};
use baton_handoff::{BundleContext, Error, ResumeOptions, Resumed, hand_off};
use baton_history::Task;
use baton_os::FileError;
use baton_os::fs::RealPath;
use baton_session::{Provenance, Session};
use baton_state::Env;
use schemars::JsonSchema;
use serde::Serialize;

use super::accepted::AcceptedBundle;
use super::request::ResumeRequest;
use crate::{App, AppError, language};

pub(super) enum IncomingFile {
    Bundle(Box<AcceptedBundle>),
    UnsignedBrief(Box<Source>),
}

/// Nothing of it has been acted on yet.
pub struct IncomingSession {
    file: IncomingFile,
    session: Session,
    /// `None` for the user's own bundle.
    provenance: Option<Provenance>,
    readiness: Readiness,
    /// Where the work continues. The sender's directory means nothing here.
    directory: PathBuf,
    /// A session on this machine that has all of its work, and is to go on in its place.
    local_head: Option<Source>,
}

/// Whether the work can go on here. Finding that out runs nothing that the sender chose.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Readiness {
    /// How this checkout compares with the sender's. Null if no code came with the session.
    pub checkout: Option<Checkout>,
    /// The programs and MCP servers that the session used.
    pub needs: Needs,
    /// Those of the programs that are not on PATH.
    pub missing_programs: Vec<String>,
}

impl IncomingFile {
    fn source(&self) -> &Source {
        match self {
            Self::Bundle(bundle) => &bundle.source,
            Self::UnsignedBrief(source) => source,
        }
    }

    fn bundle(&self) -> Option<&Bundle> {
        match self {
            Self::Bundle(bundle) => Some(bundle),
            Self::UnsignedBrief(_) => None,
        }
    }

    fn code(&self) -> Option<&CodeState> {
        self.bundle()?.manifest.code.as_ref()
    }

    fn readiness(&self, env: &Env, directory: &Path) -> Result<Readiness, AppError> {
        let needs = match self {
            Self::Bundle(bundle) => Needs::of(&bundle.record),
            Self::UnsignedBrief(source) => {
                let bytes = std::fs::read(source.path()).map_err(FileError::at("read", source.path()))?;
                Needs::of(&serde_json::from_str(&baton_session::text::decode(&bytes)).unwrap_or_default())
            }
        };
        let checkout = match self.code().map(|code| baton_git::inspect(env, directory, code)) {
            Some(Err(baton_git::Error::NoGit | baton_git::Error::OldGit { .. })) => Some(Checkout::default()),
            other => other.transpose()?,
        };
        Ok(Readiness { checkout, missing_programs: needs.missing_programs(env), needs })
    }

    /// The head of the task on this machine, if the file adds nothing to it.
    fn local_head(&self, env: &Env, summary: &Summary) -> Option<Source> {
        Some(Task::of(env, self.source(), summary).head_with_all_of(summary)?.source.clone())
    }
}

impl IncomingSession {
    pub(super) fn new(app: &App, file: IncomingFile, request: &ResumeRequest) -> Result<Self, AppError> {
        let env = &app.env;
        let directory = env.resolve(request.cwd.as_deref().unwrap_or(env.cwd()));
        if !directory.is_dir() {
            return Err(Error::NoDirectory { path: directory, is_recorded: false }.into());
        }
        let (readiness, summary) = (file.readiness(env, &directory)?, file.source().read_summary()?);
        let provenance =
            file.bundle().map_or(Some(Provenance::Unsigned), |bundle| bundle.verdict.provenance());
        let prefers_local = request.wants_latest() && provenance.is_none();
        Ok(Self {
            local_head: if prefers_local { file.local_head(env, &summary) } else { None },
            provenance: provenance.map(|provenance| language::provenance(app.language(), provenance)),
            session: summary.session,
            file,
            readiness,
            directory,
        })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// `None` for an unsigned brief.
    pub fn bundle(&self) -> Option<&Bundle> {
        self.file.bundle()
    }

    pub fn code(&self) -> Option<&CodeState> {
        self.file.code()
    }

    pub fn readiness(&self) -> &Readiness {
        &self.readiness
    }

    /// `None` for the user's own bundle.
    pub(super) fn sender(&self) -> Option<&str> {
        self.provenance.as_ref().map(Provenance::sender)
    }

    /// The agent that it continues in, unless another is asked for.
    pub(super) fn agent(&self) -> Option<Agent> {
        self.local_head.as_ref().map_or(Agent::named(&self.session.agent), Source::agent)
    }

    pub(super) fn has_changes(&self) -> bool {
        self.code().is_some_and(|code| !code.parts().is_empty())
    }

    /// Brings the code in, all or nothing. `None` if there is no code, or no `target`.
    pub(super) fn apply(
        &self,
        env: &Env,
        target: Option<&ApplyTarget>,
        dry_run: bool,
    ) -> Result<Option<Applied>, AppError> {
        let (Some(bundle), Some(code), Some(target)) = (self.bundle(), self.code(), target) else {
            return Ok(None);
        };
        let signer = bundle.verdict.signer.as_ref().map(|signer| signer.fingerprint.clone());
        let arrival = Arrival {
            task: self.session.task.clone(),
            packed_at: bundle.manifest.created_at,
            sender: self.provenance.is_some().then(|| signer.unwrap_or_default()),
            is_known: self.local_head.is_some(),
        };
        let folder = bundle.code_folder();
        Ok(Some(baton_git::apply(
            env,
            &self.directory,
            code,
            &folder,
            target.clone(),
            Some(&arrival),
            dry_run,
        )?))
    }

    pub(super) fn resume(
        &self,
        env: &Env,
        target: Agent,
        options: ResumeOptions<'_>,
        applied: Option<&Applied>,
    ) -> Result<Resumed, AppError> {
        // A dry run has made no worktree.
        let applied_cwd = applied.map(|applied| applied.cwd.clone()).filter(|cwd| cwd.is_dir());
        let cwd =
            applied_cwd.or_else(|| self.senders_subdirectory()).unwrap_or_else(|| self.directory.clone());
        let options = ResumeOptions { cwd: Some(cwd), ..options };
        let mut resumed = match &self.local_head {
            Some(head) => baton_handoff::resume(env, head, &options)?,
            None => {
                hand_off(env, self.file.source(), target, &options, Some(&self.context(applied.is_some())))?
            }
        };
        if let Some(unmade) = applied.filter(|applied| options.dry_run && !applied.cwd.is_dir()) {
            resumed.cwd = unmade.cwd.to_string_lossy().into_owned();
        }
        Ok(resumed)
    }

    fn context(&self, is_applied: bool) -> BundleContext<'_> {
        let (bundle, code) = (self.bundle(), self.code());
        BundleContext {
            provenance: self.provenance.as_ref(),
            note: bundle.and_then(|bundle| bundle.note.as_deref()),
            subagent_changes: bundle.map_or(&[], |bundle| &bundle.manifest.subagent_changes),
            checkpoint: bundle.and_then(|bundle| handoff_json::checkpoint_id(&bundle.record)),
            lacks_code: !is_applied && self.has_changes(),
            code_left_out: code.iter().flat_map(|code| &code.left_out).map(ToString::to_string).collect(),
            subdirectory: code.map_or("", |code| &code.directory),
        }
    }

    /// In this clone of the sender's repository, the directory that the session ran in.
    fn senders_subdirectory(&self) -> Option<PathBuf> {
        let root = self.readiness.checkout.as_ref().filter(|checkout| checkout.has_base)?.root.as_ref()?;
        let dir = root.join(&self.code()?.directory).real_path().ok()?;
        Some(dir).filter(|dir| dir.is_dir() && root.real_path().is_ok_and(|root| dir.starts_with(root)))
    }
}
