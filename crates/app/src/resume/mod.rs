//! Continuing a task in an agent.
//!
//! [`App::plan_resume`](crate::App::plan_resume) checks, [`App::run_resume`](crate::App::run_resume) asks and
//! acts, and the front end then starts the agent. A request names a session or holds one in an agent's own
//! format, so a bundle gets in only by being opened and accepted here.

mod accepted;
mod choice;
mod demo;
mod fetch;
mod incoming;
mod plan;
mod request;
mod run;

pub use baton_git::{Applied, ApplyTarget, Checkout, CodeState, REPLACED};
pub use baton_handoff::{Carried, ResumeKind, Resumed};
pub use choice::{ChoiceCheck, ResumeChoice};
pub use demo::Demo;
pub use incoming::{IncomingSession, Readiness};
pub use plan::ResumePlan;
pub use request::{BundleOptions, ResumeFrom, ResumeRequest};
pub use run::{IncomingReport, ResumeReport};
