//! What a coding session is, whichever agent recorded it, and what can be worked out from one.
//!
//! A reader streams [`Change`]s. An [`Outline`] folds them into a small description of each live
//! event, and [`EventLoader`] fetches the few events that are needed in full. The [`Brief`] and the
//! [`handover`] are built that way, so their memory does not grow with the size of the text.
//!
//! This crate does no I/O. It is internal to baton and is not a public API.

mod brief;
mod change;
mod command;
mod event;
pub mod frame;
pub mod handover;
pub mod id;
mod key;
mod ledger;
mod lineage;
pub mod name;
mod notice;
mod outline;
pub mod path;
mod plan;
mod provenance;
mod redact;
pub mod scan;
mod session;
pub mod text;
mod tool;

pub use brief::{
    Brief, Check, CheckStatus, CommandRun, Ending, FailedCommand, Plan, SubagentChange, is_command,
};
pub use change::{Change, EventId, EventLocation, Span};
pub use command::{MAX_SHELLS, SimpleCommand, programs, script_of, split_script};
pub use event::{Body, Content, Event, Image, Kind};
pub use key::SessionKey;
pub use ledger::LEDGER_LABEL;
pub use lineage::{Lineage, task_tag, work_mark};
pub use notice::NoticeKind;
pub use outline::{Entry, EntryKind, EventLoader, InMemory, Outline, OutlineBuilder};
pub use plan::{PlanChange, PlanItem, PlanStatus};
pub use provenance::Provenance;
pub use redact::{Find, Redactor};
pub use session::Session;
pub use tool::{Action, FileChange, FileEdit, Outcome, Replacement, SearchTarget, ToolCall, ToolResult};
