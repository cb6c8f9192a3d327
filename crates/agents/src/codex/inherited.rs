//! Before paginated history, a subagent's rollout opens with a copy of its parent's, header included.
//! Nothing marks where that ends, but the subagent's own turns have ids that its parent's lack.

use std::collections::HashSet;

use baton_session::text::hash;
use serde::{Deserialize, Serialize};

use super::locate;
use crate::Source;

#[derive(Serialize, Deserialize)]
pub(super) enum Inherited {
    /// The turns of the parent.
    Turns(HashSet<u64>),
    /// The parent is gone. Its turns are those whose ids are older than this one, the subagent's.
    OlderThan(String),
}

impl Inherited {
    /// `None` if there is no way to tell.
    pub fn of(source: &Source, parent: &str, subagent: &str) -> Option<Self> {
        let by_age = || is_time_ordered(subagent).then(|| Self::OlderThan(subagent.to_owned()));
        locate::turns_of(source, parent).map(Self::Turns).or_else(by_age)
    }

    pub fn has_turn(&self, id: &str) -> bool {
        match self {
            Self::Turns(turns) => turns.contains(&hash(id)),
            Self::OlderThan(subagent) => is_time_ordered(id) && id[..TIME_DIGITS] < subagent[..TIME_DIGITS],
        }
    }
}

/// The start of a UUID of version 7, which is a time in milliseconds.
const TIME_DIGITS: usize = 13;

fn is_time_ordered(id: &str) -> bool {
    id.get(TIME_DIGITS..).is_some_and(|rest| rest.starts_with("-7"))
}
