//! Links between machines: pairing, teams, and what crosses a link.
//!
//! This crate is internal to baton and is not a public API.

pub mod control;
mod endpoint;
mod error;
mod grant_change;
mod host;
pub mod invitation;
mod listen_plan;
mod mode;
mod network;
pub mod roster;
mod tailscale;
mod trust;
pub mod wire;

pub use error::Error;
pub use grant_change::{GrantChange, Lookback};
pub use host::{MAX_LABEL, find_host, own_id, random, trusted_hosts};
pub use mode::NetworkMode;
pub use network::Network;
