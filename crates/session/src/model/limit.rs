//! What an agent last said of its usage limit.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long a limit is taken to last if the agent does not say.
const UNSTATED_WAIT: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    pub seen_at: Timestamp,
    /// A request was refused because the plan is spent, or must wait for long. Brief throttling does not count.
    pub is_spent: bool,
    /// When a spent plan has room again.
    pub resets_at: Option<Timestamp>,
    pub windows: Vec<UsageWindow>,
}

/// A period for which a plan allows some amount of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UsageWindow {
    /// Its length, if the agent gives that.
    pub minutes: Option<u64>,
    /// Rounded down, as of when it was seen.
    pub used_percent: u8,
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
}

impl Limit {
    pub fn spent(seen_at: Timestamp, resets_at: Option<Timestamp>) -> Self {
        Self { seen_at, is_spent: true, resets_at, windows: Vec::new() }
    }

    /// When the agent says that it has room again. `None` if it had room, or did not say.
    pub fn stated_reset(&self) -> Option<Timestamp> {
        let full = self.windows.iter().filter(|window| window.is_full());
        full.filter_map(|window| window.resets_at).chain(self.resets_at.filter(|_| self.is_spent)).max()
    }

    /// The same, with a guess where it did not say.
    pub fn ends_at(&self) -> Option<Timestamp> {
        let was_limited = self.is_spent || self.windows.iter().any(UsageWindow::is_full);
        self.stated_reset().or_else(|| self.seen_at.checked_add(UNSTATED_WAIT).ok().filter(|_| was_limited))
    }

    pub fn holds_at(&self, now: Timestamp) -> bool {
        self.ends_at().is_some_and(|end| now < end)
    }
}

impl UsageWindow {
    pub fn is_full(&self) -> bool {
        self.used_percent >= 100
    }

    /// Its length, such as `5 hours`.
    pub fn name(&self) -> String {
        // Codex has called five hours 299 minutes.
        match self.minutes.map(|minutes| (minutes, minutes.saturating_add(30) / 60)) {
            None => "plan".to_owned(),
            Some((minutes, 0)) => format!("{minutes} min"),
            Some((_, hours @ ..48)) => crate::text::count(hours as usize, "hour"),
            Some((_, hours)) => format!("{} days", hours / 24),
        }
    }
}
