//! The brief in words, for people and for models.

use super::{Brief, Check, CheckStatus, Ending};
use crate::PlanStatus;
use crate::text::{clip_middle, count, one_line};

const COMMAND_CHARS: usize = 200;

impl Brief {
    /// Each part that has something to say, as a heading and its text.
    pub fn sections(&self) -> Vec<(&'static str, String)> {
        let latest_request = self.latest_request.clone().filter(|_| self.latest_request != self.objective);
        let open_items = self.open_items.iter().map(|item| match item.status {
            PlanStatus::InProgress => format!("{} (in progress)", item.text),
            PlanStatus::Pending | PlanStatus::Completed | PlanStatus::Cancelled => item.text.clone(),
        });
        let counted = |number: usize, noun: &str| (number > 0).then(|| count(number, noun)).into_iter();
        let earlier = counted(self.earlier_failing_commands, "earlier command");
        let files =
            counted(self.more_files_changed, "earlier file").chain(self.files_changed.iter().cloned());
        let failures = self.failing_commands.iter().map(|failure| {
            let code = failure.exit_code.map(|code| format!("exit {code}, ")).unwrap_or_default();
            format!("{} ({code}event {})", one_line(&failure.command, COMMAND_CHARS), failure.event)
        });
        let commits = self.commits.iter().map(|commit| {
            format!("{} {} (event {})", commit.hash, one_line(&commit.subject, COMMAND_CHARS), commit.event)
        });
        let sections = [
            ("Objective", self.objective.clone()),
            ("Latest request", latest_request),
            ("Last reply", self.last_reply.clone()),
            ("Summary", self.summary.clone()),
            ("Open plan items", list(open_items.chain(counted(self.more_open_items, "more item")))),
            ("Files changed", list(files)),
            ("Commits", list(commits)),
            ("Commands still failing", list(earlier.chain(failures))),
            ("Last test or build", self.last_check.as_ref().map(Check::describe)),
            ("Ended", Some(self.describe_ending())),
        ];
        sections.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
    }

    /// The brief in about `limit` bytes. Short parts stay whole and long ones share what is left.
    pub fn abridged(&self, limit: usize) -> String {
        let mut sections = self.sections();
        let mut by_length: Vec<&mut String> = sections.iter_mut().map(|(_, text)| text).collect();
        by_length.sort_by_key(|text| text.len());
        let (mut left, parts) = (limit, by_length.len());
        for (done, text) in by_length.into_iter().enumerate() {
            clip_middle(text, left / (parts - done));
            left = left.saturating_sub(text.len());
        }
        let part = |(heading, text): &(&str, String)| {
            let gap = if text.contains('\n') || text.starts_with("- ") { "\n" } else { " " };
            format!("{heading}:{gap}{}\n", text.trim())
        };
        sections.iter().map(part).collect()
    }

    fn describe_ending(&self) -> String {
        match &self.error {
            Some(error) => format!("{}: {}", self.ended.describe(), one_line(error, COMMAND_CHARS)),
            None => self.ended.describe().to_owned(),
        }
    }
}

impl Ending {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Interrupted => "interrupted",
            Self::RateLimited => "rate-limited",
            Self::Failed => "failed",
            Self::Unknown => "not recorded",
        }
    }
}

impl CheckStatus {
    /// What follows the command in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Interrupted => "was interrupted",
            Self::Unknown => "ran, with no clear result",
        }
    }
}

impl Check {
    fn describe(&self) -> String {
        let status = self.status.describe();
        let since = match self.files_changed_after.len().saturating_add(self.more_files_changed_after) {
            0 => "no file".to_owned(),
            files => count(files, "file"),
        };
        format!(
            "`{}` {status} (event {}); {since} changed after it",
            one_line(&self.command, COMMAND_CHARS),
            self.event
        )
    }
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    let lines: Vec<String> = items.map(|item| format!("- {item}")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
