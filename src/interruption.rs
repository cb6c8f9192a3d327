//! Ctrl-C must not leave a half-written file or a decrypted bundle behind.

use baton_app::{AppError, ErrorCode};
use baton_os::signals::{self, Signal};

/// From now on, a signal removes the temporary files and folders before it ends the process.
pub fn clean_up_on_signal() -> Result<(), AppError> {
    let wait_for_pager = |signal| {
        if signal == Signal::Interrupt {
            crate::ui::pager::wait();
        }
    };
    signals::clean_up_on_signal(wait_for_pager)
        .map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot watch for signals: {error}")))
}
