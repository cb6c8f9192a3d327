//! A handoff: writing a copy of a session for another agent, and keeping track of where the task went.

mod error;
mod lineage;
pub mod prepare;
pub mod prune;
mod resume;
pub mod whereabouts;

pub use error::Error;
pub use lineage::{Relatives, last_checkpoint};
pub use prepare::Carried;
pub use resume::{BundleContext, ResumeKind, ResumeOptions, Resumed, hand_off, reopens, resume};
