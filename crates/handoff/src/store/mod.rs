//! A folder of verified handoffs, in the layout of agents-handoff.

mod background;

pub use background::{MIN_FRESH_MS, build_in_background};
