//! The one error that the user sees: what failed, on which file or id, and what to do.
//!
//! Each submodule gives a library's errors their exit code and their hints.

mod bundle;
mod identity;
mod inbox;
mod link;
mod live;
mod services;
mod sessions;
pub mod setup;
mod state;
mod store;

pub use bundle::rejection;
pub use inbox::advice;
pub use services::undelivered;
pub use sessions::{no_sessions_hint, none_here};

use std::io;
use std::process::ExitCode;

use baton_session::Session;

use crate::language::{self, t};
use crate::ui::Ui;
use crate::ui::sessions::{fit, one_line};

/// How many of an ambiguous reference's candidates are shown.
const CANDIDATES_SHOWN: usize = 10;

/// Each value is an exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Whoever read the output has gone, as `head` does. That is not a failure.
    ClosedPipe = 0,
    Failed = 1,
    Usage = 2,
    Ambiguous = 3,
    NotFound = 4,
    /// A signature, a hash or the encryption did not hold.
    Rejected = 6,
}

#[derive(Debug)]
pub struct CliError {
    kind: Kind,
    message: String,
    candidates: Vec<Session>,
    hints: Vec<String>,
    /// For `store`, which keeps agents-handoff's codes.
    code: Option<u8>,
    is_declined: bool,
}

impl CliError {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            candidates: Vec::new(),
            hints: Vec::new(),
            code: None,
            is_declined: false,
        }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    /// The user answered no. A script sees a failure, and the user is not told of an error.
    pub fn declined(outcome: &str) -> Self {
        Self { is_declined: true, ..Self::new(Kind::Failed, t!("declined", outcome = outcome)) }
    }

    /// The error's message, then its cause's.
    pub fn of(kind: Kind, error: &(dyn std::error::Error + 'static)) -> Self {
        Self::new(kind, language::describe(error))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn with_code(self, code: u8) -> Self {
        Self { code: Some(code), ..self }
    }

    /// With its hints, for a place where it is not the last word.
    pub fn to_text(&self) -> String {
        std::iter::once(&self.message).chain(&self.hints).cloned().collect::<Vec<_>>().join("; ")
    }

    pub fn is_not_found(&self) -> bool {
        self.kind == Kind::NotFound
    }

    pub fn without_hints(self) -> Self {
        Self { hints: Vec::new(), ..self }
    }

    pub fn report(&self, ui: &Ui) -> ExitCode {
        if self.kind != Kind::ClosedPipe {
            if self.is_declined {
                ui.note(&self.message)
            } else {
                ui.error(&self.message)
            }
            let shown = &self.candidates[..self.candidates.len().min(CANDIDATES_SHOWN)];
            let columns = ui.stderr_width().unwrap_or(usize::MAX);
            shown
                .iter()
                .for_each(|session| ui.verbatim(&fit(&format!("  {}", one_line(ui, session)), columns)));
            if self.candidates.len() > shown.len() {
                ui.note(&format!("  {}", t!("and-more", count = self.candidates.len() - shown.len())));
            }
            self.hints.iter().for_each(|hint| ui.hint(hint));
        }
        ExitCode::from(self.code.unwrap_or(self.kind as u8))
    }
}

/// Bare I/O errors come from writing the output; every other has been given its file.
impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        let kind = if error.kind() == io::ErrorKind::BrokenPipe { Kind::ClosedPipe } else { Kind::Failed };
        Self::new(kind, t!("cannot-print", detail = error))
    }
}
