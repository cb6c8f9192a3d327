//! Bounds how many requests are worked on at once, so that one host cannot crowd out the others.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Error, RemoteCode};

const MAX_WAIT: Duration = Duration::from_secs(20);

pub(super) struct RequestLimiter {
    /// The host of each request that is being worked on.
    active: Mutex<Vec<String>>,
    released: Condvar,
    max: usize,
    max_per_host: usize,
}

pub(super) struct Permit<'a> {
    limiter: &'a RequestLimiter,
    host_id: &'a str,
}

impl RequestLimiter {
    pub fn new(max: usize, max_per_host: usize) -> Self {
        Self { active: Mutex::default(), released: Condvar::new(), max, max_per_host }
    }

    pub fn enter<'a>(&'a self, host_id: &'a str) -> Result<Permit<'a>, Error> {
        self.enter_within(host_id, MAX_WAIT)
    }

    fn enter_within<'a>(&'a self, host_id: &'a str, wait: Duration) -> Result<Permit<'a>, Error> {
        let is_full = |active: &mut Vec<String>| {
            active.len() >= self.max || active.iter().filter(|id| *id == host_id).count() >= self.max_per_host
        };
        let mut active = self.active.lock();
        if self.released.wait_while_for(&mut active, is_full, wait).timed_out() {
            return Err(
                RemoteCode::ResourceLimit.refuse("the other host is busy with other requests; try again")
            );
        }
        active.push(host_id.to_owned());
        Ok(Permit { limiter: self, host_id })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut active = self.limiter.active.lock();
        if let Some(index) = active.iter().position(|id| id == self.host_id) {
            active.swap_remove(index);
        }
        self.limiter.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_at_its_limit_leaves_room_for_another() {
        let limiter = RequestLimiter::new(2, 1);
        let enter = |host| limiter.enter_within(host, Duration::ZERO).map_err(|error| error.code());
        let first = enter("a").unwrap();
        assert_eq!(enter("a").err(), Some(Some(RemoteCode::ResourceLimit)));
        let _second = enter("b").unwrap();
        assert_eq!(enter("c").err(), Some(Some(RemoteCode::ResourceLimit)));
        drop(first);
        assert!(enter("c").is_ok());
    }
}
