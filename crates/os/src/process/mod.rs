//! Child processes, other processes, and this one.

mod child;
mod current;
mod foreground;
mod lock_table;
mod lookup;

pub use child::{ChildOutcome, run, spawn_detached, wait_or_kill};
pub(crate) use current::user_id;
pub use current::{exec, host_name, leave_terminal, raise_open_file_limit};
pub use foreground::{Foreground, exit_like, share_signals};
pub use lock_table::LockTable;
pub use lookup::Process;
