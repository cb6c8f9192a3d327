//! Ctrl-C must not leave a half-written file or a decrypted bundle behind.

use baton_app::{AppError, ErrorCode};
use baton_os::signals;

/// From now on, a signal removes the temporary files and folders before it ends the process.
pub fn clean_up_on_signal() -> Result<(), AppError> {
    signals::clean_up_on_signal(crate::ui::pager::wait_if_interrupted)
        .map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot watch for signals: {error}")))
}
