//! Ctrl-C must not leave a half-written file or a decrypted bundle behind.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use baton_app::{AppError, ErrorCode};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// From now on, a signal removes the temporary files and folders before it ends the process.
pub fn clean_up_on_signal() -> Result<(), AppError> {
    if IS_WATCHING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    // A handler would undo `nohup`, which takes stderr off the terminal.
    let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
    let failed = |error| AppError::new(ErrorCode::Failed, format!("cannot watch for signals: {error}"));
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)).map_err(failed)?;
    std::thread::spawn(move || {
        signals.forever().try_for_each(|signal| {
            if signal == SIGINT {
                crate::ui::pager::wait();
            }
            let _removed = baton_os::temp::remove_all();
            emulate_default_handler(signal)
        })
    });
    Ok(())
}
