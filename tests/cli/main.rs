//! Tests of the binary. Each runs it in a temporary home with a cleared environment.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]
#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "the tests play the system and the agents"
)]
#![cfg_attr(windows, allow(unused, reason = "some tests are left out there"))]

mod agent_homes;
mod archive;
mod arguments;
mod blame;
mod brief;
mod bundles;
#[cfg(unix)]
mod completion;
mod config;
#[cfg(target_os = "linux")]
mod dashboard;
mod debug_log;
mod defaults;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod hooks;
mod identity;
#[cfg(unix)]
mod inbox;
#[cfg(unix)]
mod install;
mod layout;
mod limits;
mod link;
mod live;
#[cfg(unix)]
mod manual;
mod mcp;
#[cfg(target_os = "linux")]
mod picker;
mod platforms;
mod reading;
#[cfg(target_os = "linux")]
mod real_agents;
#[cfg(unix)]
mod real_tools;
mod remote;
mod resume;
mod roots;
mod run;
mod search;
mod setup;
mod store;
mod support;
mod tasks;
#[cfg(target_os = "linux")]
mod terminal;
mod usage;
mod user_mistakes;
mod web;
mod writers;
