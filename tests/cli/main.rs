//! Tests of the binary. Each runs it in a temporary home with a cleared environment.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod archive;
mod brief;
mod bundles;
mod config;
mod hooks;
mod identity;
mod inbox;
mod link;
mod live;
mod mcp;
mod picker;
mod reading;
mod real_agents;
mod real_tools;
mod remote;
mod resume;
mod search;
mod setup;
mod store;
mod support;
mod writers;
