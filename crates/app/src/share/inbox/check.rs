//! Receiving what has arrived.

use std::collections::BTreeSet;
use std::path::PathBuf;

use baton_inbox::{Checked, InboxClient, Item, ItemState, ReceivedItems};
use schemars::JsonSchema;
use serde::Serialize;

use super::InboxItem;
use crate::share::offered_card::CardOffer;
use crate::{App, AppError, Describe, ErrorCode, Message, Prompter, message};

/// Any writer of the inbox can make up senders.
const MAX_OFFERS: usize = 5;

/// Until it is acknowledged, the next check reports the same items again. It holds the inbox's lock.
#[must_use]
pub struct InboxCheck {
    checked: Checked,
    to_resume: Vec<Item>,
    /// How to trust the senders whose cards are in the shared inbox.
    pub hints: Vec<Message>,
}

#[derive(Serialize, JsonSchema)]
pub struct InboxNews {
    /// New items that were accepted.
    pub received: Vec<InboxItem>,
    /// Items that were accepted earlier and have not been resumed, newest first.
    pub to_resume: Vec<InboxItem>,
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
    /// The user is offered the card of each held sender that has one in the shared inbox.
    pub fn check_inbox(&self, prompter: &dyn Prompter) -> Result<InboxCheck, AppError> {
        let client = InboxClient::new(&self.env, &self.settings)?;
        let check = || client.check(&mut |request| prompter.passphrase(request));
        let (mut checked, mut hints, mut has_new_contact) = (check()?, Vec::new(), false);
        let held = ReceivedItems(&self.env).items()?.into_iter().filter(|it| it.state() == ItemState::Held);
        let senders: BTreeSet<_> = held.filter_map(|it| it.claimed_sender.zip(it.fingerprint)).collect();
        for (name, fingerprint) in senders.iter().take(MAX_OFFERS) {
            // A card that cannot be read leaves its sender's messages held.
            match self.offer_card(name, Some(fingerprint), prompter).unwrap_or(CardOffer::None) {
                CardOffer::Trusted => has_new_contact = true,
                CardOffer::NotTrusted(hint) => hints.push(hint),
                CardOffer::None => {}
            }
        }
        if has_new_contact {
            drop(checked);
            checked = check()?;
        }
        tracing::debug!(items = checked.items.len(), failures = checked.failures.len(), "checked the inbox");
        checked.warnings.iter().for_each(|warning| prompter.warn(warning.describe()));
        let mut to_resume = ReceivedItems(&self.env).ready()?;
        to_resume.retain(|item| !item.is_resumed && checked.items.iter().all(|new| new.id != item.id));
        Ok(InboxCheck { checked, to_resume, hints })
    }

    /// The bundle that `resume inbox` means. Unless it `is_dry_run`, what has arrived is received first.
    pub(crate) fn newest_received(
        &self,
        is_dry_run: bool,
        prompter: &dyn Prompter,
    ) -> Result<PathBuf, AppError> {
        let (mut hints, mut failures) = (Vec::new(), Vec::new());
        if !is_dry_run {
            let mut check = self.check_inbox(prompter)?;
            // They stay news for `baton inbox`.
            (hints, failures) = (check.hints, std::mem::take(&mut check.checked.failures));
        }
        let (received, mut failures) = (ReceivedItems(&self.env), failures.into_iter());
        let Some(newest) = received.ready()?.into_iter().next() else {
            let nothing = || AppError::new(ErrorCode::NotFound, message!("nothing-to-resume"));
            let error = failures.next().map_or_else(nothing, AppError::from);
            return Err(hints.into_iter().fold(error, AppError::hint));
        };
        failures.map(|failure| failure.describe()).chain(hints).for_each(|warning| prompter.warn(warning));
        Ok(received.bundle(&newest)?)
    }
}

impl InboxCheck {
    pub fn news(&self) -> InboxNews {
        let items = |state| self.checked.in_state(state).map(InboxItem::from).collect();
        InboxNews {
            received: items(ItemState::Ready),
            to_resume: self.to_resume.iter().map(InboxItem::from).collect(),
            waiting: items(ItemState::Waiting),
            rejected: items(ItemState::Rejected),
            held: self.checked.held,
            repeated: self.checked.repeated,
            warnings: self.checked.warnings.iter().map(ToString::to_string).collect(),
            has_newly_held: self.checked.in_state(ItemState::Held).next().is_some(),
        }
    }

    pub fn has_news(&self) -> bool {
        !self.checked.items.is_empty()
    }

    /// Records that the user has been told. Returns whatever kept an inbox from being read or cleared.
    pub fn acknowledge(self) -> Result<Vec<AppError>, AppError> {
        Ok(self.checked.announce()?.into_iter().map(AppError::from).collect())
    }
}
