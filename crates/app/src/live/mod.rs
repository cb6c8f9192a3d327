//! Running sessions, and the messages between them.

mod daemon;
mod lookup;

pub(crate) use daemon::own_program;
