//! Taking back a message that its session has not been given yet.

use std::sync::Arc;

use super::Daemon;
use crate::mailbox::WITHDRAWN;
use crate::protocol::{DaemonCode, DaemonRefusal, MessageState, Receipt};

impl Daemon {
    pub fn withdraw(self: &Arc<Self>, id: &str) -> Result<Receipt, DaemonRefusal> {
        let unknown =
            || DaemonCode::InvalidArgument.refuse(format!("no message from a terminal has the id {id:?}"));
        let receipt = || self.receipts(None, Some(id))?.pop().ok_or_else(unknown);
        let Receipt { state, detail, host_id, .. } = receipt()?;
        let is_withdrawn = match (state, &host_id) {
            (MessageState::Failed, _) => detail.as_deref() == Some(WITHDRAWN),
            (MessageState::Queued, None) => self.lock().mailbox.withdraw(id, None, self.env.now())?,
            (MessageState::Queued, Some(host)) => self.withdraw_outgoing(host, id)?,
            (MessageState::Pushed | MessageState::Unconfirmed | MessageState::Seen, _) => false,
        };
        if !is_withdrawn {
            return Err(
                DaemonCode::PolicyDenied.refuse("the message is no longer queued, so it cannot be withdrawn")
            );
        }
        self.flush().and_then(|()| receipt())
    }
}
