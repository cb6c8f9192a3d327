//! The per-user daemon through which running sessions see, follow and message each other, and its client.
//!
//! This crate is internal to baton and is not a public API.

mod client;
mod daemon;
mod error;
mod hosts;
mod launch;
mod mailbox;
mod paths;
pub mod protocol;
pub mod remote;
pub mod service;

pub use client::{Client, Stream};
pub use daemon::{log, serve};
pub use error::{Error, with_causes};
pub use hosts::{Daemon, Service, Splice, Transport};
pub use paths::Paths;
