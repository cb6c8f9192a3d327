//! Ctrl-C must not leave a decrypted bundle behind.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::error::{CliError, Kind};

/// From now on, a signal removes the temporary folders before it ends the process.
pub fn clean_up_on_signal() -> Result<(), CliError> {
    let failed = |error| CliError::new(Kind::Failed, format!("cannot watch for signals: {error}"));
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP]).map_err(failed)?;
    std::thread::spawn(move || {
        signals.forever().try_for_each(|signal| {
            baton_state::fs::remove_temporary_folders();
            emulate_default_handler(signal)
        })
    });
    Ok(())
}
