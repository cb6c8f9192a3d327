//! What exists only because agents-handoff has it: its config file, its way of hashing, `links/`, and the
//! commands `policy`, `capabilities` and `self-improve`.

pub(crate) mod capabilities;
pub(crate) mod config;
pub(crate) mod hashing;
mod links;
pub(crate) mod operation;
pub(crate) mod probe;
pub(crate) mod self_improve;
