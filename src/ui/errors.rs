//! How a command's failure is printed.

use std::process::ExitCode;

use baton_app::error::CANDIDATES_SHOWN;
use baton_app::{AppError, ErrorCode};

use super::Ui;
use super::sessions::{fit, one_line};
use crate::language::{say, t};

pub fn report(ui: &Ui, error: &AppError) -> ExitCode {
    match error.code {
        ErrorCode::ClosedPipe => return ExitCode::SUCCESS,
        ErrorCode::Declined => ui.note(&say(&error.message)),
        _ => ui.error(&say(&error.message)),
    }
    let columns = ui.stderr_width().unwrap_or(usize::MAX);
    for session in error.candidates.iter().take(CANDIDATES_SHOWN) {
        ui.verbatim(&fit(&format!("  {}", one_line(ui, session)), columns));
    }
    if error.candidates.len() > CANDIDATES_SHOWN {
        ui.note(&format!("  {}", t!("and-more", count = error.candidates.len() - CANDIDATES_SHOWN)));
    }
    error.hints.iter().for_each(|hint| ui.hint(&say(hint)));
    ExitCode::from(error.exit_code())
}
