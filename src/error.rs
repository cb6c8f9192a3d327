//! The one error that the user sees: what failed, on which file or id, and what to do.

mod bundle;
mod identity;
mod inbox;
mod link;
mod live;
mod services;
pub mod setup;
mod store;

pub use bundle::rejection;
pub use inbox::advice;
pub use services::undelivered;

use std::io;
use std::process::ExitCode;

use baton_session::Session;
use baton_state::{Origin, Settings};

use crate::language::{self, t};
use crate::ui::{Ui, sessions};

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
}

impl CliError {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), candidates: Vec::new(), hints: Vec::new(), code: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    /// The error's message, then its cause's.
    pub fn of(kind: Kind, error: &(dyn std::error::Error + 'static)) -> Self {
        Self::new(kind, language::describe(error))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn report(&self, ui: &Ui) -> ExitCode {
        if self.kind != Kind::ClosedPipe {
            ui.error(&self.message);
            let shown = &self.candidates[..self.candidates.len().min(CANDIDATES_SHOWN)];
            shown.iter().for_each(|session| ui.note(&format!("  {}", sessions::one_line(ui, session))));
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

impl From<baton_state::Error> for CliError {
    fn from(error: baton_state::Error) -> Self {
        use baton_state::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::UnknownSetting { .. } => {
                failed.hint(format!("the settings are {}", Settings::keys().collect::<Vec<_>>().join(", ")))
            }
            Error::BadSetting { origin: Origin::Flag(_), .. } => Self { kind: Kind::Usage, ..failed },
            Error::NewerFormat { .. } => failed.hint(t!("hint-upgrade-file")),
            Error::NoHome
            | Error::Io { .. }
            | Error::ConfigSyntax { .. }
            | Error::BadSetting { .. }
            | Error::Database { .. } => failed,
        }
    }
}

impl From<baton_agents::Error> for CliError {
    fn from(error: baton_agents::Error) -> Self {
        use baton_agents::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::NotInstalled { package, .. } => failed.hint(format!(
                "install it with `npm install -g {package}`, or choose another agent with --in"
            )),
            Error::UnknownFormat { .. } => failed.hint(t!("hint-formats")),
            Error::Changed { .. } => failed.hint(t!("hint-again")),
            Error::Read { .. } | Error::Database { .. } | Error::Command { .. } => failed,
        }
    }
}

impl From<baton_history::Error> for CliError {
    fn from(error: baton_history::Error) -> Self {
        use baton_history::Error;
        let missing = Self::of(Kind::NotFound, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::NotFound { warnings, .. } => Self { hints: warnings, ..missing }.hint(t!("hint-list")),
            Error::Regex(_) => {
                Self { kind: Kind::Usage, ..missing }.hint("without --regex, punctuation is plain text")
            }
            Error::Index { .. } => Self { kind: Kind::Failed, ..missing }
                .hint("search works without it, more slowly; XDG_CACHE_HOME puts it elsewhere"),
            Error::NoSuchFile { .. } => missing.hint(t!("hint-path")),
            Error::NoneHere { .. } => missing.hint(t!("hint-directory")),
            Error::Ambiguous { reference, candidates } => {
                let first = candidates.first().map(|session| session.agent.as_str()).unwrap_or_default();
                let agent_settles_it =
                    candidates.iter().filter(|session| session.agent == first).count() == 1;
                let hint = match agent_settles_it {
                    true => t!("hint-scoped-id", reference = format!("{first}:{reference}")),
                    false => t!("hint-longer-id"),
                };
                Self { kind: Kind::Ambiguous, candidates, ..missing }.hint(hint)
            }
        }
    }
}

impl From<baton_history::archive::Error> for CliError {
    fn from(error: baton_history::archive::Error) -> Self {
        use baton_history::archive::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::State(error) => error.into(),
            Error::NotArchived { .. } => Self { kind: Kind::NotFound, ..failed }
                .hint("`baton archive list` shows the archived sessions"),
            Error::Ambiguous { candidates, .. } => {
                let shown = candidates[..candidates.len().min(CANDIDATES_SHOWN)].join(", ");
                Self { kind: Kind::Ambiguous, ..failed }.hint(format!("give more of the id, as in {shown}"))
            }
            Error::NotInStore { .. } => Self { kind: Kind::Usage, ..failed }
                .hint("only sessions that `baton list` shows can be archived"),
            Error::Damaged { .. } => failed.hint("restore it from a backup; it was left as it is"),
        }
    }
}

impl From<baton_handoff::Error> for CliError {
    fn from(error: baton_handoff::Error) -> Self {
        use baton_handoff::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::State(error) => error.into(),
            Error::Code(error) => error.into(),
            Error::NoAgent { .. } => Self { kind: Kind::Usage, ..failed }.hint("choose one with --in AGENT"),
            Error::NoDirectory { is_recorded: true, .. } => {
                failed.hint("the session was started there; say where to continue with --cwd DIR")
            }
            Error::NoDirectory { .. } => failed.hint("create it, or give --cwd another directory"),
            Error::Empty { .. } | Error::NotUtf8 { .. } | Error::Vanished { .. } => failed,
        }
    }
}
