//! Tests of the binary. Each runs it in a temporary home with a cleared environment.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod archive;
mod arguments;
mod brief;
mod bundles;
mod config;
mod defaults;
mod faults;
mod formats;
mod hooks;
mod identity;
mod inbox;
mod install;
mod limits;
mod link;
mod live;
mod manual;
mod mcp;
mod picker;
mod reading;
mod real_agents;
mod real_tools;
mod remote;
mod resume;
mod search;
mod setup;
mod slips;
mod store;
mod support;
mod tasks;
mod terminal;
mod writers;
