//! What a coding session is, whichever agent recorded it, and what can be worked out from one.
//!
//! A reader streams [`Change`]s. An [`Outline`] folds them into a small description of each live
//! event, and [`EventLoader`] fetches the few events that are needed in full. The [`Brief`] and a
//! handoff are built that way, so their memory does not grow with the size of the text.
//!
//! This crate does no I/O. It is internal to baton and is not a public API.

mod brief;
pub mod byte_masks;
pub mod id;
mod model;
pub mod name;
pub mod path;
mod prompt;
mod redact;
pub mod scan;
mod shell;
pub mod text;
pub mod tokens;

pub use brief::{
    Brief, CARRY_ON, Check, CommandRun, CommitLink, FailedCommand, Plan, SubagentChange, is_command,
    request_behind,
};
pub use model::{
    Action, Body, CARRIED_STATE_LABEL, CarriedCheck, CarriedFailure, CarriedState, Change, CheckStatus,
    CompletedCall, Content, Conversation, Ending, Entry, EntryKind, Event, EventId, EventLoader,
    EventLocation, FileChange, FileEdit, Image, InMemory, Kind, Limit, Lineage, NoticeKind, Omitted, Outcome,
    Outline, OutlineBuilder, PlanChange, PlanItem, PlanStatus, Replacement, SearchTarget, Session,
    SessionKey, Span, Tokens, ToolCall, ToolResult, Turn, UsageWindow, files_changed_by, task_tag, work_mark,
};
pub use prompt::{Provenance, frame};
pub use redact::{Find, Redactor, is_gibberish};
pub use shell::{
    MAX_SHELLS, SimpleCommand, as_posix, essential_command, is_wrapper, programs, script_of, split_script,
};
