//! What a reader reports. An agent's log is not append-only in meaning: a rewind takes events back,
//! and some stores rewrite rows in place.

use serde::{Deserialize, Serialize};

use crate::{Event, ToolResult};

/// Counts a session's events from 0 in the order they were recorded, retracted ones included.
pub type EventId = u32;

/// One record in a session's source. Only the reader that gave it out knows what the numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: u32,
    pub offset: u64,
    pub len: u32,
}

/// Where an event or a result can be read again: the `piece`-th thing that a record holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EventLocation {
    pub span: Span,
    pub piece: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The next event.
    Add { id: EventId, place: EventLocation, event: Event },
    /// A newer form of an earlier event.
    Replace { id: EventId, place: EventLocation, event: Event },
    /// The result of an earlier call, from a record of its own.
    Finish { id: EventId, place: EventLocation, result: ToolResult },
    /// The event is no longer on the live branch.
    Retract(EventId),
    /// The same, although nobody is known to have taken it back. It can still be searched.
    Detach(EventId),
    /// The user returned to the branch that holds it.
    Restore(EventId),
    /// The source was rewritten: forget this id and all later ones.
    Truncate(EventId),
}
