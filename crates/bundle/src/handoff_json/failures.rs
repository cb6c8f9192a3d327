//! What went wrong in a session, and whether it went right later.

use baton_session::CommandRun;
use baton_session::text::one_line;
use jiff::Timestamp;

use super::latest::Latest;
use super::line;

const OUTPUT_CHARS: usize = 200;

pub(super) type Failures = Latest<Failure, 50>;

#[derive(Debug)]
pub(super) struct Failure {
    pub event: usize,
    pub at: Option<Timestamp>,
    pub text: String,
    pub cause: Cause,
    pub resolved_by: Option<usize>,
    /// It ran again, with no clear result.
    pub is_in_doubt: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Cause {
    Command(CommandRun),
    /// A fingerprint of the tool and what it was called on.
    Tool(u64),
    Model,
}

impl Failures {
    /// A failure takes the place of the open one that it repeats.
    pub fn fail(&mut self, event: usize, at: Option<Timestamp>, text: String, cause: Cause) {
        let is_repeated = |earlier: &Failure| match (&cause, &earlier.cause) {
            (Cause::Command(ran), Cause::Command(earlier)) => ran.repeats(earlier),
            (Cause::Model, Cause::Model) => text == earlier.text,
            (cause, earlier) => cause == earlier,
        };
        self.items.retain(|earlier| earlier.resolved_by.is_some() || !is_repeated(earlier));
        self.push(Failure { event, at, text, cause, resolved_by: None, is_in_doubt: false });
    }

    pub fn resolve(&mut self, event: usize, is_settled: impl Fn(&Cause) -> bool) {
        let open = self.items.iter_mut().filter(|failure| failure.resolved_by.is_none());
        open.filter(|failure| is_settled(&failure.cause))
            .for_each(|failure| failure.resolved_by = Some(event));
    }
}

pub(super) fn failed(what: &str, exit_code: Option<i64>) -> String {
    let code = exit_code.filter(|code| *code != 0).map(|code| format!(" (exit {code})")).unwrap_or_default();
    format!("{what} failed{code}")
}

/// The last line of an output, which is where most programs say what went wrong.
pub(super) fn last_words(output: &str) -> String {
    let last = output.lines().rev().map(line).find(|text| text.contains(char::is_alphanumeric));
    last.map(|text| format!(": {}", one_line(&text, OUTPUT_CHARS))).unwrap_or_default()
}
