use baton_session::{EventId, Lineage, Session};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Quota, Source};

/// What is known of a session as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub session: Session,
    /// False for a file of nothing but metadata, which is not a session.
    pub has_conversation: bool,
    /// Whether its agent can resume it as it is.
    pub is_resumable: bool,
    /// The subagents that the transcript names.
    pub subagents: Vec<String>,
    /// Each directory that it has left, with the first event that came after.
    pub earlier_dirs: Vec<(EventId, String)>,
    /// The recorded time of its last request, reply or call. `None` for a copy that nobody has worked in.
    pub worked_at: Option<Timestamp>,
    /// When a request was last refused for its rate or a limit, if there has been no work since.
    pub limited_at: Option<Timestamp>,
    pub quota: Quota,
    /// A turn has started and not ended. Always false in a format that does not record both.
    pub is_in_turn: bool,
    /// Its last event is a request, a call or reasoning, so the model has more to say unless it was stopped.
    pub is_unanswered: bool,
    /// What the agent was last allowed to do without asking, as `NAME=VALUE` in its own words.
    pub permissions: Vec<String>,
    /// The session that its agent forked it from, where that is recorded.
    pub forked_from: Option<String>,
    /// A hash of its first request and that request's time. A fork has the same as its original.
    pub opening: Option<u64>,
    /// Set for a copy.
    pub lineage: Option<Lineage>,
    /// A copy's events before this one are another session's.
    pub first_own_event: EventId,
    pub warnings: Vec<String>,
}

impl Summary {
    pub fn seems_to_work(&self) -> bool {
        self.worked_at.is_some() && (self.is_in_turn || self.is_unanswered)
    }

    /// Names the state of its own work.
    pub fn work_mark(&self) -> String {
        baton_session::work_mark(&self.session.reference(), self.worked_at)
    }

    /// The directory that an event ran in, if the session has left it since.
    pub fn earlier_dir(&self, event: EventId) -> Option<&str> {
        earlier_dir(&self.earlier_dirs, event)
    }
}

impl Source {
    /// When its file or its row was made. A fork's records have its original's times.
    pub fn created_at(&self, summary: &Summary) -> Option<Timestamp> {
        match self.size {
            _ if self.is_archived() => None,
            0 => summary.session.started_at,
            _ => self.path().metadata().ok()?.created().ok()?.try_into().ok(),
        }
    }
}

pub(super) fn earlier_dir(dirs: &[(EventId, String)], event: EventId) -> Option<&str> {
    dirs.get(dirs.partition_point(|(next, _)| *next <= event)).map(|(_, dir)| dir.as_str())
}
