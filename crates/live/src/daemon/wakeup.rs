use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Wakes one thread. A ring while that is busy is not lost.
#[derive(Default)]
pub(super) struct Wakeup {
    is_pending: Mutex<bool>,
    changed: Condvar,
}

impl Wakeup {
    pub fn notify(&self) {
        *self.is_pending.lock() = true;
        self.changed.notify_one();
    }

    /// Returns whether it rang, rather than the time running out. With no time, it returns after an hour.
    pub fn wait(&self, at_most: Option<Duration>) -> bool {
        const LONG: Duration = Duration::from_secs(3_600);
        let mut is_pending = self.is_pending.lock();
        self.changed.wait_while_for(&mut is_pending, |is_pending| !*is_pending, at_most.unwrap_or(LONG));
        std::mem::take(&mut *is_pending)
    }
}
