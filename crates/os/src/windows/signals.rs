//! The console's control events stand for signals.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::check;
use crate::signals::Signal;

type Handler = Arc<Mutex<dyn FnMut(Signal) + Send>>;

static WATCHERS: Mutex<Vec<(Vec<Signal>, Handler)>> = Mutex::new(Vec::new());

/// From now on, these signals call `handle` on a thread of its own. After a key the process goes on, but once the
/// console has closed, Windows ends it when `handle` returns.
pub fn watch(signals: &[Signal], handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let mut watchers = WATCHERS.lock();
    if watchers.is_empty() {
        // SAFETY: The function can run on any thread, at any time.
        check(unsafe { SetConsoleCtrlHandler(Some(dispatch), 1) })?;
    }
    watchers.push((signals.to_vec(), Arc::new(Mutex::new(handle))));
    Ok(())
}

/// As `exec` on Unix forgets a process's handlers.
pub(super) fn forget_watchers() {
    WATCHERS.lock().iter_mut().for_each(|(signals, _)| signals.clear());
}

extern "system" fn dispatch(event: u32) -> BOOL {
    let signal = match event {
        CTRL_C_EVENT => Signal::Interrupt,
        CTRL_BREAK_EVENT => Signal::Quit,
        CTRL_CLOSE_EVENT => Signal::HangUp,
        _ => Signal::Terminate,
    };
    let mut watchers = WATCHERS.lock().clone();
    watchers.retain(|(signals, _)| signals.contains(&signal));
    watchers.iter().for_each(|(_, handle)| handle.lock()(signal));
    (!watchers.is_empty()).into()
}

/// Ends the process at once, as `signal` would have without a handler.
pub fn exit(_signal: Signal) {
    std::process::exit(STATUS_CONTROL_C_EXIT)
}

/// Always false, since every process on a console gets [`Signal::HangUp`] when that closes.
pub fn wait_for_hang_up() -> bool {
    false
}
