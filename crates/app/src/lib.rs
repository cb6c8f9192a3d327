//! What baton can do, for any front end.
//!
//! The command line, the picker and the MCP server parse their input, call a method of [`App`], and render the
//! result. Every rule about who may see or do what is enforced here or further down. Nothing here prints or reads
//! a terminal: a question goes through the front end's [`Prompter`], and a failure is an [`AppError`].

mod caller;
mod checked_report;
pub mod error;
pub mod hook;
pub mod hosts;
pub mod language;
pub mod live;
mod open;
mod prompter;
pub mod resume;
pub mod run;
pub mod sessions;
pub mod setup;
pub mod share;
pub mod store;
pub mod tools;
pub mod usage;

use baton_state::{Env, Settings};

use crate::caller::Caller;
pub use crate::checked_report::CheckedReport;
pub use crate::error::{AppError, ErrorCode};
pub use crate::language::{Describe, Language, Message};
pub use crate::open::{BundleDetails, OpenSession};
pub use crate::prompter::{NoPrompts, Prompter};

/// baton, as one caller may use it.
#[derive(Clone, Debug)]
pub struct App {
    pub env: Env,
    pub settings: Settings,
    caller: Caller,
}

impl App {
    /// The caller is the user, unless the environment shows that an agent started this process.
    pub fn new(env: Env, settings: Settings) -> Self {
        Self { caller: Caller::of(&env), env: env.with_roots_of(&settings), settings }
    }

    pub fn language(&self) -> Language {
        Language::of(&self.env, &self.settings)
    }
}
