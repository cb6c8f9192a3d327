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
pub mod remote;
pub mod service;
mod transport;

pub use client::{Client, Loan, Stream};
pub use daemon::{log, serve};
pub use error::{Error, with_causes};
pub use mailbox::check_mailbox;
pub use paths::Paths;
pub use transport::{Daemon, Service, Splice, Transport};
