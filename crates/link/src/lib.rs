//! Links between machines: pairing, teams, and what crosses a link.
//!
//! This crate is internal to baton and is not a public API.

pub mod control;
mod error;
mod host;
pub mod invitation;
mod mode;
mod network;
mod plan;
pub mod roster;
mod sharing;
mod station;
mod tailscale;
mod trust;
pub mod wire;

pub use error::Error;
pub use host::{find_host, own_id, random};
pub use mode::NetworkMode;
pub use network::Network;
pub use sharing::{GrantChange, Lookback};
