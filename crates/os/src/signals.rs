//! Requests to end this process. Ctrl-C must not leave a half-written file or a decrypted bundle behind.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::temp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The terminal has closed.
    HangUp,
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-\.
    Quit,
    Terminate,
}

impl Signal {
    pub const ALL: [Self; 4] = [Self::HangUp, Self::Interrupt, Self::Quit, Self::Terminate];

    fn number(self) -> i32 {
        match self {
            Self::HangUp => SIGHUP,
            Self::Interrupt => SIGINT,
            Self::Quit => SIGQUIT,
            Self::Terminate => SIGTERM,
        }
    }
}

/// From now on, these signals do not end the process, but call `handle` on a thread of its own.
pub fn watch(signals: &[Signal], handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let mut incoming = Signals::new(signals.iter().map(|signal| signal.number()))?;
    let by_number = |number| Signal::ALL.into_iter().find(|signal| signal.number() == number);
    std::thread::spawn(move || incoming.forever().filter_map(by_number).for_each(handle));
    Ok(())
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

/// Ends the process at once, as `signal` would have without a handler.
pub fn exit(signal: Signal) {
    // It fails only for a signal that it does not know.
    drop(emulate_default_handler(signal.number()));
}

/// Blocks until the terminal on stdin closes, and reads no input. False if stdin cannot be watched.
///
/// Not every process is sent [`Signal::HangUp`] when its terminal closes.
pub fn wait_for_hang_up() -> bool {
    let stdin = io::stdin();
    let mut watched = [PollFd::new(&stdin, PollFlags::empty())];
    while poll(&mut watched, None) == Err(Errno::INTR) {}
    watched[0].revents().contains(PollFlags::HUP)
}
