use std::io;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::signals::Signal;

fn number(signal: Signal) -> i32 {
    match signal {
        Signal::HangUp => SIGHUP,
        Signal::Interrupt => SIGINT,
        Signal::Quit => SIGQUIT,
        Signal::Terminate => SIGTERM,
    }
}

/// From now on, these signals do not end the process, but call `handle` on a thread of its own.
pub fn watch(signals: &[Signal], handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let mut incoming = Signals::new(signals.iter().copied().map(number))?;
    let by_number = |wanted| Signal::ALL.into_iter().find(|signal| number(*signal) == wanted);
    std::thread::spawn(move || incoming.forever().filter_map(by_number).for_each(handle));
    Ok(())
}

/// Ends the process at once, as `signal` would have without a handler.
pub fn exit(signal: Signal) {
    // It fails only for a signal that it does not know.
    drop(emulate_default_handler(number(signal)));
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
