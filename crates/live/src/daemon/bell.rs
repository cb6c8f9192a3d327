use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Wakes one thread. A ring while that is busy is not lost.
#[derive(Default)]
pub(super) struct Wakeup {
    has_rung: Mutex<bool>,
    rung: Condvar,
}

impl Wakeup {
    pub fn ring(&self) {
        *self.has_rung.lock() = true;
        self.rung.notify_one();
    }

    /// Returns whether it rang, rather than the time running out. With no time, it returns after an hour.
    pub fn wait(&self, at_most: Option<Duration>) -> bool {
        const LONG: Duration = Duration::from_secs(3_600);
        let mut has_rung = self.has_rung.lock();
        self.rung.wait_while_for(&mut has_rung, |has_rung| !*has_rung, at_most.unwrap_or(LONG));
        std::mem::take(&mut *has_rung)
    }
}
