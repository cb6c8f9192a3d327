//! The one error that a front end sees: what failed, on which file or id, and what to do.
//!
//! Each submodule gives a library's errors their code and their hints.

mod bundle;
mod code;
mod identity;
mod inbox;
mod link;
mod live;
mod remote;
mod sessions;
pub mod setup;
mod state;
mod store;

use std::io;

use baton_session::Session;
pub use bundle::rejection;
pub use code::ErrorCode;
pub use inbox::advice;
pub use remote::undelivered;
pub use sessions::{no_sessions_hint, none_here};

use crate::{Describe, Language, Message, message};

/// How many of an ambiguous reference's candidates are shown.
pub const CANDIDATES_SHOWN: usize = 10;

#[derive(Debug)]
pub struct AppError {
    pub code: ErrorCode,
    pub message: Message,
    /// The sessions that an ambiguous reference could mean.
    pub candidates: Vec<Session>,
    pub hints: Vec<Message>,
    /// For `store`, which keeps agents-handoff's codes.
    exit_code: Option<u8>,
}

impl AppError {
    pub fn new(code: ErrorCode, message: impl Into<Message>) -> Self {
        Self { code, message: message.into(), candidates: Vec::new(), hints: Vec::new(), exit_code: None }
    }

    pub fn usage(message: impl Into<Message>) -> Self {
        Self::new(ErrorCode::Usage, message)
    }

    /// `outcome` says what was therefore not done.
    pub fn declined(outcome: impl Into<Message>) -> Self {
        Self::new(ErrorCode::Declined, message!("declined", outcome = outcome.into()))
    }

    pub fn of(code: ErrorCode, error: &impl Describe) -> Self {
        Self::new(code, error.describe())
    }

    pub fn hint(mut self, hint: impl Into<Message>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub(crate) fn with_code(self, code: ErrorCode) -> Self {
        Self { code, ..self }
    }

    pub fn without_hints(self) -> Self {
        Self { hints: Vec::new(), ..self }
    }

    pub fn with_exit_code(self, code: u8) -> Self {
        Self { exit_code: Some(code), ..self }
    }

    pub fn exit_code(&self) -> u8 {
        self.exit_code.unwrap_or(self.code.exit_code())
    }

    pub fn is_not_found(&self) -> bool {
        self.code.exit_code() == ErrorCode::NotFound.exit_code()
    }

    /// The message and its hints on one line, for a place where the error does not end the command.
    pub fn to_text(&self, language: Language) -> String {
        let parts = std::iter::once(&self.message).chain(&self.hints);
        parts.map(|part| part.render(language)).collect::<Vec<_>>().join("; ")
    }
}

/// Bare I/O errors come from writing the output; every other has been given its file.
impl From<io::Error> for AppError {
    fn from(error: io::Error) -> Self {
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        let code = if is_closed { ErrorCode::ClosedPipe } else { ErrorCode::Failed };
        Self::new(code, message!("cannot-print", detail = error))
    }
}
