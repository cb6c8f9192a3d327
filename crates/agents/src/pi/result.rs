//! The result of a call, whose exit code Pi states in its text.

use baton_session::{Content, Outcome, ToolResult};

use crate::read::item::take_exit_code;

pub(super) const EXIT_PHRASE: &str = "Command exited with code ";

pub(super) fn tool_result(mut content: Content, is_error: bool) -> ToolResult {
    let exit_code = is_error.then(|| take_exit_code(&mut content.text, EXIT_PHRASE)).flatten();
    let was_aborted =
        is_error && ["Command aborted", "Operation aborted"].iter().any(|end| content.text.ends_with(end));
    let mut result = ToolResult::new(content, is_error, exit_code);
    if was_aborted {
        result.outcome = Outcome::Interrupted;
    }
    result
}
