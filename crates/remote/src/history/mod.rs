//! Another host's past sessions. That host redacts and filters them; this one trusts none of the result.

mod client;
mod listing;
mod server;

use std::collections::BTreeMap;

use baton_history::shared::{Criteria, SessionProfile, Start};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use client::FetchedBundle;
pub(super) use client::sanitize;
pub use listing::{criteria, keep_matching, titled};
pub(super) use server::HistoryServer;

const NAME: &str = "history";
/// The most rows, and the most events for a model, in one page.
pub const MAX_ROWS: usize = 100;
const MAX_EVENTS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    Find {
        criteria: Box<Criteria>,
        cursor: Option<String>,
        limit: usize,
    },
    Read {
        session: Target,
        start: Start,
        limit: usize,
    },
    /// Whole events, up to the position `last`.
    Show {
        session: Target,
        start: Start,
        last: usize,
    },
    Brief {
        session: Target,
    },
    /// The answer is a [`crate::packing::Packed`], and then the bundle.
    Pack {
        session: Target,
        needs_code: bool,
        /// The work is to go on at the host that asks.
        #[serde(default)]
        takes_over: bool,
        /// The files that are to travel even if they hold a secret, from the repository's root.
        #[serde(default)]
        include: Vec<String>,
    },
}

/// One session, by its exact id or `AGENT:ID`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub id: String,
    pub agent: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HistoryReply<T> {
    pub terms: SharingTerms,
    pub content: T,
}

/// Something read from one session.
pub type SessionReading<T> = HistoryReply<(SessionProfile, T)>;

/// What the serving host allowed when it answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharingTerms {
    pub evaluated_at: Timestamp,
    pub agents: Vec<String>,
    pub lookback_days: Option<u32>,
    /// The agents that have another lookback than that.
    #[serde(default)]
    pub agent_lookback_days: BTreeMap<String, Option<u32>>,
    /// Prompts, and the arguments and output of calls, are included.
    pub is_full: bool,
}
