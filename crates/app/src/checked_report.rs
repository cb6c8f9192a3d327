//! A result that comes with a failure.

use crate::AppError;

/// A report that is shown even if the command then fails, as a check's is.
#[must_use]
pub struct CheckedReport<T> {
    pub report: T,
    pub failure: Option<AppError>,
}

impl<T> CheckedReport<T> {
    /// For after the report has been shown.
    pub fn into_result(self) -> Result<(), AppError> {
        self.failure.map_or(Ok(()), Err)
    }
}
