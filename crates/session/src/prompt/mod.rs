//! What baton tells a model about the text that it passes on.

pub mod frame;
mod provenance;

pub use provenance::Provenance;
