//! Running sessions, and the messages between them.

mod daemon;
mod follow;
mod listen;
mod lookup;
pub(crate) mod notice;
mod tell;

pub(crate) use daemon::{announcement, own_program};
pub use follow::{FollowEvent, FollowRequest};
pub use listen::{RelayedMessage, SessionListener};
pub use lookup::LiveSessions;
pub use tell::{SentMessage, SentMessages, TellRequest, TellWait};
