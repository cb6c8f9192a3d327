//! baton's own surroundings: the environment, its directories, its settings and its durable database.
//!
//! Nothing here reads the process's environment except [`Env::from_process`], so a test can give
//! every other crate a temporary home. This crate is internal to baton and is not a public API.

mod checkpoints;
mod contacts;
mod database;
mod env;
mod error;
pub mod fs;
pub mod hosts;
pub mod inbox;
mod labels;
mod lineage;
mod settings;
pub mod sqlite;
pub mod store;
pub mod temporary;
mod whereabouts;

pub use contacts::ContactKey;
pub use database::Database;
pub use env::Env;
pub use error::{Error, describe};
pub use labels::{Label, Labels, SessionKey};
pub use lineage::Handoff;
pub use settings::{Color, Flag, Origin, Setting, Settings};
