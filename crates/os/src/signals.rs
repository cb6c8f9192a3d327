//! Requests to end this process. Ctrl-C must not leave a half-written file or a decrypted bundle behind.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

pub use crate::system::signals::{exit, wait_for_hang_up, watch};
use crate::temp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The terminal has closed.
    HangUp,
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-\, or Ctrl-Break on Windows.
    Quit,
    Terminate,
}

impl Signal {
    pub const ALL: [Self; 4] = [Self::HangUp, Self::Interrupt, Self::Quit, Self::Terminate];
}

/// From now on, a signal calls `before` and then [`clean_up_and_exit`]. Only the first call counts.
pub fn clean_up_on_signal(before: fn(Signal)) -> io::Result<()> {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if IS_WATCHING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let mut signals = vec![Signal::Interrupt, Signal::Terminate];
    // A handler would undo `nohup`, which takes stderr off the terminal.
    signals.extend(io::stderr().is_terminal().then_some(Signal::HangUp));
    watch(&signals, move |signal| {
        before(signal);
        clean_up_and_exit(signal);
    })
}

/// Waits for [`temp::uninterrupted`] work, removes the temporary files, and then calls [`exit`].
pub fn clean_up_and_exit(signal: Signal) {
    let _removed = temp::remove_all();
    exit(signal);
}
