//! baton's own surroundings: the environment, its directories, its settings and its durable database.
//!
//! Nothing here reads the process's environment except [`Env::from_process`], so a test can give
//! every other crate a temporary home. This crate is internal to baton and is not a public API.

mod checkpoints;
mod contacts;
mod database;
mod env;
mod error;
pub mod hosts;
pub mod inbox;
mod labels;
mod lineage;
mod settings;
pub mod sqlite;
pub mod store;
mod whereabouts;

/// How many tokens a handoff carries, unless the user says otherwise.
pub const DEFAULT_BUDGET: usize = 100_000;
/// The most tokens whose text still fits in one 32 MB request, beside its images.
pub const MAX_BUDGET: usize = 4_000_000;

pub use contacts::ContactKey;
pub use database::Database;
pub use env::Env;
pub use error::{Error, describe};
pub use labels::{Labels, SessionLabel};
pub use lineage::LineageRow;
pub use settings::{Color, Flag, Origin, Setting, Settings};
