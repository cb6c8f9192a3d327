//! Whether a command passed, from its exit status or, where that says nothing, from its output.

use super::CheckStatus;
use crate::shell::{Command, Purpose};
use crate::text::printable;
use crate::{Outcome, frame};

pub(super) fn of(
    command: &Command,
    outcome: Option<Outcome>,
    exit_code: Option<i64>,
    output: &str,
) -> CheckStatus {
    let found_nothing = command.ends_in_search && exit_code.is_none_or(|code| code == 1);
    match outcome {
        Some(Outcome::Ok) if command.hides_status => in_output(output),
        Some(Outcome::Ok) => CheckStatus::Passed,
        Some(Outcome::Failed) if found_nothing && command.purpose == Purpose::Check => in_output(output),
        Some(Outcome::Failed) if found_nothing && says_nothing(output) => CheckStatus::Unknown,
        Some(Outcome::Failed) => CheckStatus::Failed,
        Some(Outcome::Running | Outcome::Unrecorded) => CheckStatus::Unknown,
        Some(Outcome::Interrupted) | None => CheckStatus::Interrupted,
    }
}

/// `0` is from `grep -c`.
fn says_nothing(output: &str) -> bool {
    ["", "0", frame::NO_OUTPUT].contains(&output.trim()) || output.starts_with(frame::RESULT_LEFT_OUT)
}

/// Reads the closing lines of common test runners and compilers.
pub(super) fn in_output(output: &str) -> CheckStatus {
    const FAILURE: [&str; 8] = [
        "FAILED",
        "FAIL:",
        "FAIL\t",
        "error[E",
        "error TS",
        "could not compile",
        "make: ***",
        "BUILD FAILURE",
    ];
    let output = printable(output);
    let some = |outcomes: &[&str]| {
        let follows_count = |(at, word): (usize, &str)| {
            let (before, after) = (&output[..at], &output[at + word.len()..]);
            let number =
                before.strip_suffix(' ').and_then(|rest| rest.rsplit(|c: char| !c.is_alphanumeric()).next());
            !after.starts_with(char::is_alphanumeric)
                && number.is_some_and(|number| number.parse::<u32>().is_ok_and(|count| count > 0))
        };
        outcomes.iter().any(|outcome| output.match_indices(outcome).any(follows_count))
    };
    if FAILURE.iter().any(|sign| output.contains(sign)) || some(&["failed", "failing", "error", "errors"]) {
        CheckStatus::Failed
    } else if some(&["passed", "passing"]) || output.lines().any(|line| line.trim() == "OK") {
        CheckStatus::Passed
    } else {
        CheckStatus::Unknown
    }
}
