//! What the records say of a session as a whole.

use std::collections::BTreeSet;

use baton_session::EventId;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// How much later than its file an event may be. A store can note a change before it ends.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    pub id: Option<String>,
    /// Set where these are not those of the source itself.
    pub agent: Option<String>,
    pub path: Option<String>,
    pub cwd: Option<String>,
    /// Each directory that it has left, with the first event that came after.
    pub earlier_dirs: Vec<(EventId, String)>,
    pub title: Option<String>,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    /// For a subagent that names no parent.
    pub is_subagent: bool,
    pub driver: Driver,
    pub started_at: Option<Timestamp>,
    latest_time: Option<Timestamp>,
    last_time: Option<Timestamp>,
    pub subagents: BTreeSet<String>,
    /// A turn has started and not ended, in a format that records both.
    pub is_in_turn: bool,
    /// What the agent was last allowed to do without asking, in its own words.
    pub permissions: Vec<String>,
    /// Today's agent no longer opens this layout.
    pub is_obsolete: bool,
}

/// Who gave a session its prompts, from the least sign of a person to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Driver {
    #[default]
    Unknown,
    Script,
    /// A script, unless there is a second prompt. A person may be typing into another program.
    Program,
    Person,
}

impl Header {
    pub fn saw_time(&mut self, time: Option<Timestamp>) {
        self.started_at = self.started_at.or(time);
        self.latest_time = self.latest_time.max(time);
        self.last_time = time.or(self.last_time);
    }

    /// Each is a name and its value. Those with no value are left out, and so is a record that has none.
    pub fn saw_permissions(&mut self, settings: &[(&str, &str)]) {
        let given = settings.iter().filter(|(_, value)| !value.is_empty());
        let given: Vec<String> = given.map(|(name, value)| format!("{name}={value}")).collect();
        if !given.is_empty() {
            self.permissions = given;
        }
    }

    pub fn saw_model(&mut self, model: &str) {
        if !model.is_empty() && self.model.as_deref() != Some(model) {
            self.model = Some(model.to_owned());
        }
    }

    /// A record that is later than the file that holds it was written while the clock was wrong.
    pub(super) fn updated_at(&self, modified: Timestamp) -> Timestamp {
        let is_possible = |time: &Timestamp| time.duration_since(modified) <= CLOCK_SLACK;
        [self.latest_time, self.last_time].into_iter().flatten().find(is_possible).unwrap_or(modified)
    }
}
