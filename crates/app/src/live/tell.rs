//! Messages from the user to a session.

use std::time::{Duration, Instant};

use baton_live::protocol::{MAX_TEXT, MessageState, Receipt};
use baton_session::text::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode};

const POLL: Duration = Duration::from_millis(50);
const FIRST_ATTEMPT_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub struct TellRequest<'a> {
    pub session: &'a str,
    pub reply_to: Option<&'a str>,
    pub wait: TellWait,
}

/// What to wait for once the message is stored.
#[derive(Clone, Copy, Debug)]
pub enum TellWait {
    Nothing,
    /// The outcome of the first attempt to deliver it, such as that the session is closed, if that comes soon.
    FirstAttempt,
    /// The session seeing it. If that takes longer than this, [`SentMessage::check`] fails.
    Seen(Duration),
}

/// The result of `baton tell`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SentMessage {
    #[serde(flatten)]
    pub receipt: Receipt,
    #[serde(skip)]
    wait: TellWait,
}

/// The result of `baton tell --status`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SentMessages {
    /// What became of each message that the user sent.
    pub messages: Vec<Receipt>,
}

impl App {
    /// `read_text` may block on input, so it is called only once the caller is known to be allowed.
    pub fn tell(
        &self,
        request: &TellRequest<'_>,
        read_text: impl FnOnce() -> Result<String, AppError>,
    ) -> Result<SentMessage, AppError> {
        // The message would have no sender, and so none of the limits that end an exchange between agents.
        self.refuse_inside_agent("tell")
            .map_err(|error| error.hint("an agent has the `send` tool for this"))?;
        let text = read_text()?;
        if text.trim().is_empty() {
            return Err(AppError::usage("the message is blank"));
        }
        let client = self.daemon()?;
        let mut receipt = self.with_live_session(&client, request.session, |to| {
            client.send(None, to, &text, request.reply_to)
        })?;
        let began = Instant::now();
        while request.wait.goes_on(&receipt, began) {
            std::thread::sleep(POLL);
            receipt = client.receipts(None, Some(&receipt.id))?.pop().unwrap_or(receipt);
        }
        Ok(SentMessage { receipt, wait: request.wait })
    }

    /// Fails if the message is no longer queued.
    pub fn withdraw_message(&self, id: &str) -> Result<SentMessage, AppError> {
        self.refuse_inside_agent("tell --withdraw")?;
        self.sent_messages(Some(id))?;
        Ok(SentMessage { receipt: self.daemon()?.withdraw(id)?, wait: TellWait::Nothing })
    }

    /// The user's latest messages, or the one with this id.
    pub fn sent_messages(&self, id: Option<&str>) -> Result<SentMessages, AppError> {
        let messages = self.daemon()?.receipts(None, id)?;
        match id {
            Some(id) if messages.is_empty() => Err(AppError::new(
                ErrorCode::NotFound,
                format!("no message from a terminal has the id {id:?}"),
            )),
            _ => Ok(SentMessages { messages }),
        }
    }
}

impl TellWait {
    fn goes_on(self, Receipt { state, detail, .. }: &Receipt, began: Instant) -> bool {
        match self {
            Self::Nothing => false,
            Self::FirstAttempt => {
                began.elapsed() < FIRST_ATTEMPT_TIMEOUT && *state == MessageState::Queued && detail.is_none()
            }
            Self::Seen(timeout) => {
                began.elapsed() < timeout && !matches!(state, MessageState::Seen | MessageState::Failed)
            }
        }
    }
}

impl SentMessage {
    /// How the text that was sent differs from the text that was given.
    pub fn warnings(&self) -> Vec<String> {
        let Receipt { redactions, was_cut, .. } = self.receipt;
        let redacted = (redactions > 0).then(|| format!("{} redacted", count(redactions, "secret")));
        let cut = was_cut.then(|| format!("the text was cut to {} KiB", MAX_TEXT >> 10));
        redacted.into_iter().chain(cut).collect()
    }

    /// Fails if the message was not delivered, or was not seen in the time that the caller waited.
    pub fn check(&self) -> Result<(), AppError> {
        let failed = |message| AppError::new(ErrorCode::Failed, message);
        match (self.receipt.state, self.wait) {
            (MessageState::Failed, _) => Err(failed("the message was not delivered")),
            (MessageState::Seen, _) | (_, TellWait::Nothing | TellWait::FirstAttempt) => Ok(()),
            (_, TellWait::Seen(_)) => Err(failed("the session has not seen the message yet").hint(format!(
                "the message is still waiting; check on it with `baton tell --status {}`",
                self.receipt.id
            ))),
        }
    }
}
