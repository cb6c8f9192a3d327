//! baton's own surroundings: the environment, its directories, its settings and its durable database.
//!
//! Nothing here reads the process's environment except [`Env::from_process`], so a test can give
//! every other crate a temporary home. This crate is internal to baton and is not a public API.

mod db;
mod env;
mod error;
mod origin;
mod proxy;
mod settings;
pub mod sqlite;

/// How many tokens a handoff carries, unless the user says otherwise.
pub const DEFAULT_BUDGET: usize = 100_000;
/// The most tokens whose text still fits in one 32 MB request, beside its images.
pub const MAX_BUDGET: usize = 4_000_000;

pub use db::{ContactKey, Database, Labels, LineageRow, SessionLabel, hosts, inbox, store};
pub use env::{CONFIG_VARIABLE, Env};
pub use error::{Error, causes, describe};
pub use origin::Origin;
pub use proxy::{PROXY_VARIABLES, is_loopback};
pub use settings::{Color, Flag, Setting, SettingSpec, Settings};
