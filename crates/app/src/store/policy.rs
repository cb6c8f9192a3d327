//! The policy that governs every command that the store runs.

use std::path::Path;

use baton_store::{CommandPolicy, Decision, Error, Operation, Performed, PolicyVerdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Approval, KILLED, RunReport, StoreClient, StoreReport};
use crate::{AppError, CheckedReport, ErrorCode};

#[derive(Serialize, JsonSchema)]
pub struct PoliciesInForce {
    /// Your own policy.
    #[serde(flatten)]
    pub policy: CommandPolicy,
    /// The project's policies, which can only make yours stricter.
    pub restricted_by: Vec<CommandPolicy>,
}

impl StoreClient<'_> {
    pub fn policies(&self, file: Option<&Path>) -> Result<StoreReport<PoliciesInForce>, AppError> {
        let mut policies = self.store.policies(file)?.into_iter();
        let policy = policies.next().unwrap_or_default();
        Ok(StoreReport::success(PoliciesInForce { policy, restricted_by: policies.collect() }))
    }

    /// The outcome is a failure unless the policy allows this risk at `target`.
    pub fn evaluate(
        &self,
        file: Option<&Path>,
        risk: &str,
        target: Option<&Path>,
    ) -> Result<CheckedReport<StoreReport<Decision>>, AppError> {
        let decision = self.store.evaluate(file, risk, target)?;
        let is_refused = decision.verdict != PolicyVerdict::Allowed;
        let failure = is_refused.then(|| Error::Refused(Box::new(decision.clone())).into());
        Ok(StoreReport::outcome(decision, failure))
    }

    pub fn perform(
        &self,
        risk: &str,
        operation: &Operation,
        approval: &Approval<'_>,
    ) -> Result<CheckedReport<RunReport<StoreReport<Performed>>>, AppError> {
        if matches!(operation, Operation::Spawn { .. }) {
            self.app.refuse_inside_agent("store policy run")?;
        }
        let (approver, policy) = (self.approver(approval), approval.policy.as_deref());
        let performed = self.store.perform(policy, risk, operation, &|decisions| approver.approve(decisions));
        let outcome = performed.map(|performed| {
            let failure = exit_failure(&performed);
            StoreReport::outcome(performed, failure)
        });
        approver.conclude(outcome, Into::into)
    }
}

/// baton exits with the code that Node did.
fn exit_failure(performed: &Performed) -> Option<AppError> {
    let Performed::Spawned { exit, .. } = performed else { return None };
    let code = exit.exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(KILLED);
    (code != 0)
        .then(|| AppError::new(ErrorCode::Failed, format!("node ended with {code}")).with_exit_code(code))
}
