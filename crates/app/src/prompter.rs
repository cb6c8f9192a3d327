//! How a use case reaches the user while it runs.

use baton_identity::PassphraseRequest;

use crate::{AppError, ErrorCode, Message, message};

/// A front end's way to ask the user: a terminal, or an agent's form. The use case decides what to ask, and what
/// an answer allows. Each default says that nobody can be asked.
pub trait Prompter {
    /// Anything but yes is no. If nobody can be asked, the error names `flag`, which says yes in advance.
    fn confirm(&self, question: Message, flag: &str) -> Result<bool, AppError> {
        NoPrompts.confirm(question, flag)
    }

    /// Proposes something that the user is likely to want. `None` if nobody can be asked.
    fn suggest(&self, _question: Message) -> Result<Option<bool>, AppError> {
        Ok(None)
    }

    /// The index of one of `choices`, whose first is the likely one. `None` if nobody can be asked, or none is wanted.
    fn choose(&self, _question: Message, _choices: &[&str]) -> Result<Option<usize>, AppError> {
        Ok(None)
    }

    /// The passphrase of a bundle or a key.
    fn passphrase(&self, _request: PassphraseRequest<'_>) -> Option<String> {
        None
    }

    /// Says something that should not wait for the result, because a question or slow work follows.
    fn warn(&self, _warning: Message) {}
}

/// For a caller that has nobody to ask.
pub struct NoPrompts;

impl Prompter for NoPrompts {
    fn confirm(&self, question: Message, flag: &str) -> Result<bool, AppError> {
        Err(AppError::usage(message!("no-terminal", question = question))
            .hint(message!("hint-flag", flag = flag)))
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
