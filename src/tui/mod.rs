//! What the picker and the dashboard share: the terminal, and how things look on it.

pub mod look;
mod terminal;

use std::io::{self, IsTerminal};

use baton_app::{AppError, ErrorCode};

pub use terminal::Screen;

use crate::Context;

/// Whether a person is at a terminal that can show a whole screen.
pub fn suits(context: &Context) -> bool {
    let is_capable = context.app.env.var("TERM") != Some("dumb");
    !context.json
        && !context.app.is_inside_agent()
        && is_capable
        && io::stdin().is_terminal()
        && io::stdout().is_terminal()
}

pub fn failure(error: io::Error) -> AppError {
    AppError::new(ErrorCode::Failed, format!("cannot use the terminal: {error}"))
}
