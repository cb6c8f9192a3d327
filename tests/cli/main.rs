//! Tests of the binary. Each runs it in a temporary home with a cleared environment.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]
#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "the tests play the system and the agents"
)]

mod agent_homes;
mod archive;
mod arguments;
mod brief;
mod bundles;
mod completion;
mod config;
mod debug_log;
mod defaults;
mod faults;
mod formats;
mod hooks;
mod identity;
mod inbox;
mod install;
mod layout;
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
mod roots;
mod run;
mod search;
mod setup;
mod store;
mod support;
mod tasks;
mod terminal;
mod usage;
mod user_mistakes;
mod writers;
