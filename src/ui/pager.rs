//! The pager, which has the terminal until the user leaves it.

use std::process::{Child, ChildStdin, Stdio};

use baton_os::signals::{self, Signal};
use baton_state::Env;
use parking_lot::Mutex;

static RUNNING: Mutex<Option<Child>> = Mutex::new(None);

/// `None` if there is no pager, or it cannot be started.
pub(super) fn start(env: &Env, words: &[String]) -> Option<ChildStdin> {
    let (program, arguments) = words.split_first()?;
    signals::clean_up_on_signal(wait_if_interrupted).ok()?;
    let (mut command, mut running) = (env.command(program), RUNNING.lock());
    // As git does: quit on a short text, pass colours, and leave the text on screen.
    command.args(arguments).env("LESS", env.var("LESS").unwrap_or("FRX")).stdin(Stdio::piped());
    running.insert(command.spawn().ok()?).stdin.take()
}

/// `less` outlives Ctrl-C, and would be left to fight the shell for the terminal.
pub fn wait_if_interrupted(signal: Signal) {
    if signal == Signal::Interrupt {
        wait();
    }
}

pub(super) fn wait() {
    let mut running = RUNNING.lock();
    if let Some(mut pager) = running.take() {
        drop(pager.wait());
    }
}
