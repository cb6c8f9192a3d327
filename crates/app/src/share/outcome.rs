//! Results that come with a failure, and questions that may go unasked.

use crate::{AppError, ErrorCode, Message, Prompter};

/// A report that is shown even if the command then fails, as a check's is.
#[must_use]
pub struct Outcome<T> {
    pub report: T,
    pub failure: Option<AppError>,
}

impl<T> Outcome<T> {
    /// For after the report has been shown.
    pub fn into_result(self) -> Result<(), AppError> {
        self.failure.map_or(Ok(()), Err)
    }
}

/// Asks a question that the use case can do without. `None` if nobody can be asked.
pub(crate) fn confirm_if_possible(
    prompter: &dyn Prompter,
    question: impl Into<Message>,
    flag: &str,
) -> Result<Option<bool>, AppError> {
    match prompter.confirm(question.into(), flag) {
        Err(error) if error.code == ErrorCode::Usage => Ok(None),
        answer => answer.map(Some),
    }
}
