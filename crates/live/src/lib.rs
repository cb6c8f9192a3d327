//! The per-user daemon through which running sessions see, follow and message each other, and its client.
//!
//! This crate is internal to baton and is not a public API.

mod client;
mod daemon;
mod error;
pub mod line;
mod mailbox;
mod paths;
pub mod protocol;
pub mod service;
mod transport;

pub use client::{Client, Loan, MessageStream};
pub use daemon::serve;
pub use error::Error;
pub use mailbox::check_mailbox;
pub use paths::Paths;
pub use transport::{LinkObserver, Service, Splice, Transport};
