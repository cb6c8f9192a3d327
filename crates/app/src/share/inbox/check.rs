//! Receiving what has arrived.

use baton_inbox::{Checked, InboxClient, ItemState};
use schemars::JsonSchema;
use serde::Serialize;

use super::InboxItem;
use crate::{App, AppError, Describe, Prompter};

/// Until it is acknowledged, the next check reports the same items again. It holds the inbox's lock.
#[must_use]
pub struct InboxCheck(Checked);

#[derive(Serialize, JsonSchema)]
pub struct InboxNews {
    /// New items that were accepted.
    pub received: Vec<InboxItem>,
    /// Items that could not be taken yet. The next check tries again.
    pub waiting: Vec<InboxItem>,
    /// New items that were rejected.
    pub rejected: Vec<InboxItem>,
    /// How many messages from senders whom you do not trust are kept unopened, new or not.
    pub held: usize,
    /// How many messages were ignored because they had been accepted before.
    pub repeated: usize,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub has_newly_held: bool,
}

impl App {
    pub fn check_inbox(&self, prompter: &dyn Prompter) -> Result<InboxCheck, AppError> {
        let client = InboxClient::new(&self.env, &self.settings)?;
        let checked = client.check(&mut |request| prompter.passphrase(request))?;
        tracing::debug!(items = checked.items.len(), failures = checked.failures.len(), "checked the inbox");
        checked.warnings.iter().for_each(|warning| prompter.warn(warning.describe()));
        Ok(InboxCheck(checked))
    }
}

impl InboxCheck {
    pub fn news(&self) -> InboxNews {
        let items = |state| self.0.in_state(state).map(InboxItem::from).collect();
        InboxNews {
            received: items(ItemState::Ready),
            waiting: items(ItemState::Waiting),
            rejected: items(ItemState::Rejected),
            held: self.0.held,
            repeated: self.0.repeated,
            warnings: self.0.warnings.iter().map(ToString::to_string).collect(),
            has_newly_held: self.0.in_state(ItemState::Held).next().is_some(),
        }
    }

    pub fn has_news(&self) -> bool {
        !self.0.items.is_empty()
    }

    /// Records that the user has been told. Returns whatever kept an inbox from being read or cleared.
    pub fn acknowledge(self) -> Result<Vec<AppError>, AppError> {
        Ok(self.0.announce()?.into_iter().map(AppError::from).collect())
    }
}
