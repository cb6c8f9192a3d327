//! Continuing a task in an agent.

pub mod incoming;
