//! Links between machines: pairing, teams, and what crosses a link.
//!
//! This crate is internal to baton and is not a public API.

pub mod services;
