//! Running an entry's verification steps, and probing for what it needs.

use std::path::PathBuf;

use baton_store::{Capabilities, CapabilityHealth, Checkpoint, Job, JobStatus, Subject};

use super::{Approval, KILLED, RunReport, StoreClient, StoreReport, failure};
use crate::{AppError, CheckedReport, ErrorCode};

pub struct JobRequest<'a> {
    pub entry: String,
    /// Go on from the job's checkpoint, and not from its first step.
    pub resume: bool,
    /// Stop once this many steps have passed.
    pub steps: Option<usize>,
    /// Stop before this step, as if killed.
    pub fail_at: Option<usize>,
    pub cwd: Option<PathBuf>,
    pub approval: Approval<'a>,
}

impl StoreClient<'_> {
    pub fn run_job(
        &mut self,
        request: &JobRequest<'_>,
    ) -> Result<CheckedReport<RunReport<StoreReport<Checkpoint>>>, AppError> {
        let JobRequest { resume, steps, fail_at, .. } = *request;
        self.writable()?;
        self.app.refuse_inside_agent(if resume { "store resume" } else { "store job" })?;
        let approver = self.approver(&request.approval);
        let checkpoint = approver.with_options(request.cwd.as_deref(), |how| {
            self.store.job(&request.entry, &Job { resume, steps, fail_at, how })
        });
        let outcome = checkpoint.map(|checkpoint| {
            let failure = request.failure(&checkpoint);
            StoreReport::outcome(checkpoint, failure)
        });
        approver.conclude(outcome, Into::into)
    }

    pub fn job_status(&self, entry: &str) -> Result<StoreReport<Checkpoint>, AppError> {
        Ok(StoreReport::success(self.store.job_status(entry)?))
    }

    /// Probes every capability, or only `id`. The outcome is a failure unless each required one is healthy.
    pub fn check_capabilities(
        &self,
        subject: &Subject,
        id: Option<&str>,
        approval: &Approval<'_>,
    ) -> Result<CheckedReport<Capabilities>, AppError> {
        let (approver, policy) = (self.approver(approval), approval.policy.as_deref());
        let report =
            self.store.check_capabilities(subject, id, policy, &|decisions| approver.approve(decisions))?;
        let required = report.capabilities.iter().filter(|capability| capability.required);
        let lacking = required.filter(|capability| capability.status != CapabilityHealth::Healthy);
        let failure = failure(
            ErrorCode::Failed,
            "these required capabilities are not healthy:",
            lacking.map(|capability| &capability.id),
        );
        Ok(CheckedReport { report, failure })
    }

    /// The results of the last check.
    pub fn list_capabilities(&self, subject: &Subject) -> Result<Capabilities, AppError> {
        Ok(self.store.list_capabilities(subject)?)
    }
}

impl JobRequest<'_> {
    fn failure(&self, checkpoint: &Checkpoint) -> Option<AppError> {
        let next = checkpoint.completed + 1;
        let was_due = next <= checkpoint.steps.len() && self.steps.is_none_or(|steps| next <= steps);
        let error = if was_due && self.fail_at == Some(next) {
            AppError::new(ErrorCode::Failed, format!("stopped before step {next}")).with_exit_code(KILLED)
        } else {
            let last = checkpoint.results.get(checkpoint.completed);
            let failed = last.filter(|_| checkpoint.status == JobStatus::Failed)?;
            AppError::new(ErrorCode::Failed, format!("step {next}: {}", failed.describe()))
        };
        Some(error.hint("`baton store resume` goes on from that step"))
    }
}
