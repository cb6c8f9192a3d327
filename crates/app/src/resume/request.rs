//! What a front end asks of `resume`.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_git::ApplyTarget;
use baton_handoff::ResumeOptions;
use baton_state::Settings;

use crate::sessions::{NativeSession, SessionName};

#[derive(Debug)]
pub struct ResumeRequest {
    pub from: ResumeFrom,
    /// `None` for the session's own agent.
    pub target: Option<Agent>,
    /// `None` for the session's own directory.
    pub cwd: Option<PathBuf>,
    /// Write a copy even if the session could go on as it is.
    pub must_copy: bool,
    /// In tokens. `None` for that of the settings.
    pub budget: Option<usize>,
    pub redact: bool,
    pub dry_run: bool,
    /// The front end is going to start the agent, which must therefore be installed.
    pub will_launch: bool,
    /// For the agent. `None` for those of the settings.
    pub arguments: Option<Vec<String>>,
    pub bundle: BundleOptions,
}

#[derive(Clone, Debug)]
pub enum ResumeFrom {
    Named(SessionName),
    /// One that was picked from a list.
    Native(Box<NativeSession>),
}

/// For a session that comes as a file or from another host.
#[derive(Debug, Default)]
pub struct BundleOptions {
    /// Where to put its commits and changes. `None` leaves them unapplied.
    pub apply: Option<ApplyTarget>,
    /// Files that a host is to send even if they hold a secret.
    pub include: Vec<PathBuf>,
    /// The user's consent to another person's session, given in advance.
    pub yes: bool,
    pub allow_unknown_signer: bool,
}

impl ResumeRequest {
    /// As the settings have it, and without starting the agent.
    pub fn new(from: ResumeFrom, target: Option<Agent>) -> Self {
        Self {
            from,
            target,
            cwd: None,
            must_copy: false,
            budget: None,
            redact: true,
            dry_run: false,
            will_launch: false,
            arguments: None,
            bundle: BundleOptions::default(),
        }
    }

    /// Whether the choice of a session was left to baton.
    pub(super) fn wants_latest(&self) -> bool {
        matches!(self.from, ResumeFrom::Named(SessionName { reference: None, .. }))
    }

    pub(super) fn options<'a>(&self, settings: &'a Settings) -> ResumeOptions<'a> {
        ResumeOptions {
            must_copy: self.must_copy,
            cwd: self.cwd.clone(),
            budget: self.budget.unwrap_or_else(|| settings.budget()),
            redact: self.redact,
            dry_run: self.dry_run,
            will_launch: self.will_launch,
            arguments: self.arguments.clone(),
            ..ResumeOptions::new(settings, self.target)
        }
    }
}
