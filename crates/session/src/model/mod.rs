//! The types that describe a session, whichever agent recorded it.

mod carried_state;
mod change;
mod content;
mod conversation;
mod event;
mod key;
mod limit;
mod lineage;
mod notice;
mod omitted;
mod outline;
mod plan;
mod result;
mod session;
mod status;
mod tokens;
mod tool;

pub(crate) use carried_state::is_default;
pub use carried_state::{CARRIED_STATE_LABEL, CarriedCheck, CarriedFailure, CarriedState};
pub use change::{Change, EventId, EventLocation, Span};
pub use content::{Content, Image};
pub use conversation::{CompletedCall, Conversation, Turn};
pub use event::{Body, Event, Kind};
pub use key::SessionKey;
pub use limit::{Limit, UsageWindow};
pub use lineage::{Lineage, task_tag, work_mark};
pub use notice::NoticeKind;
pub use omitted::Omitted;
pub(crate) use outline::outcome_of;
pub use outline::{Entry, EntryKind, EventLoader, InMemory, Outline, OutlineBuilder, files_changed_by};
pub use plan::{PlanChange, PlanItem, PlanStatus};
pub use result::{Outcome, ToolResult};
pub use session::Session;
pub use status::{CheckStatus, Ending};
pub use tokens::Tokens;
pub use tool::{Action, FileChange, FileEdit, Replacement, SearchTarget, ToolCall};
