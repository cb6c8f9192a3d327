//! The flags that allow commands to run, and what is shown while they do.

use std::path::PathBuf;

use baton_app::store::{Approval, RunEvent};

use crate::Context;
use crate::ui::errors;

#[derive(Debug, clap::Args)]
pub struct ApprovalArgs {
    /// Use this policy, and no other [default: your own, made stricter by the project's]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Approve the commands without being asked. It does not override a denial
    #[arg(long, short)]
    yes: bool,
}

impl ApprovalArgs {
    pub fn approval<'a>(&self, Context { ui, .. }: &'a Context) -> Approval<'a> {
        let on_event = move |event: RunEvent<'_>| match event {
            RunEvent::NeedsApproval(line) => ui.verbatim(&format!("  {line}")),
            RunEvent::CannotApprove(refusal) => {
                errors::report(ui, refusal);
            }
            RunEvent::Started(what) => ui.note(&format!("running {what}")),
        };
        Approval { policy: self.policy.clone(), yes: self.yes, on_event: Box::new(on_event) }
    }
}
