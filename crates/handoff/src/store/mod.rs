//! A folder of verified hand-off records, in the layout of agents-handoff.
