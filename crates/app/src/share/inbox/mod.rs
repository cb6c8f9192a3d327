//! The user's own inbox: creating it, receiving from it, and what was received.

mod check;
mod init;
mod item;
mod reading;

use baton_inbox::{ReceivedItems, VerifierReport};
use schemars::JsonSchema;
use serde::Serialize;

pub use check::{InboxCheck, InboxNews};
pub use init::{InboxSetup, InitInbox};
pub use item::{InboxItem, escape_untrusted};
pub use reading::{ItemBrief, ItemDetails, OpenItem, QuotedSession};

use crate::CheckedReport;
use crate::{App, AppError, Describe, ErrorCode, Prompter, message};

#[derive(Serialize, JsonSchema)]
pub struct InboxList {
    /// Newest first.
    pub items: Vec<InboxItem>,
}

#[derive(Serialize, JsonSchema)]
pub struct DroppedItems {
    pub dropped: Vec<InboxItem>,
}

impl App {
    pub fn list_inbox(&self) -> Result<InboxList, AppError> {
        Ok(InboxList { items: ReceivedItems(&self.env).items()?.iter().rev().map(InboxItem::from).collect() })
    }

    /// If one id is wrong, nothing is dropped.
    pub fn drop_inbox_items(&self, ids: &[String]) -> Result<DroppedItems, AppError> {
        let received = ReceivedItems(&self.env);
        let mut ids =
            ids.iter().map(|id| received.find(id).map(|item| item.id)).collect::<Result<Vec<_>, _>>()?;
        ids.sort();
        ids.dedup();
        let dropped = ids.iter().map(|id| received.drop_item(id).map(|item| InboxItem::from(&item)));
        Ok(DroppedItems { dropped: dropped.collect::<Result<_, _>>()? })
    }

    /// Checks the share links in a clone. `arguments` are those of opencode-handoff's verifier, which reports
    /// even a wrong argument as JSON.
    pub fn verify_inbox_clone(
        &self,
        arguments: &[String],
        prompter: &dyn Prompter,
    ) -> CheckedReport<VerifierReport> {
        match baton_inbox::verify(&self.env, &self.settings, arguments) {
            Ok(report) => {
                for (file, problem) in report.undecided() {
                    prompter.warn(message!("item-waiting", item = file, reason = problem.describe()));
                }
                CheckedReport { report, failure: None }
            }
            Err(fault) => CheckedReport {
                report: (&fault).into(),
                failure: Some(AppError::of(ErrorCode::Failed, &fault)),
            },
        }
    }
}
