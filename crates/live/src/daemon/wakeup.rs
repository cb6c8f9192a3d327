use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Wakes one thread. A notification that comes while the thread is busy is not lost.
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

    /// Returns true if it was notified, and false if the time ran out. With no limit, it waits an hour.
    pub fn wait(&self, at_most: Option<Duration>) -> bool {
        const LONG: Duration = Duration::from_secs(3_600);
        let mut is_pending = self.is_pending.lock();
        self.changed.wait_while_for(&mut is_pending, |is_pending| !*is_pending, at_most.unwrap_or(LONG));
        std::mem::take(&mut *is_pending)
    }
}
