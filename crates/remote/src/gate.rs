//! Bounds how many requests are worked on at once, so that no one host can take every turn.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Error, RemoteCode};

const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(super) struct RequestLimiter {
    /// The host of each turn that is being taken.
    inside: Mutex<Vec<String>>,
    has_room: Condvar,
    most: usize,
    most_each: usize,
}

pub(super) struct Permit<'a> {
    gate: &'a RequestLimiter,
    host_id: &'a str,
}

impl RequestLimiter {
    pub fn new(most: usize, most_each: usize) -> Self {
        Self { inside: Mutex::default(), has_room: Condvar::new(), most, most_each }
    }

    pub fn enter<'a>(&'a self, host_id: &'a str) -> Result<Permit<'a>, Error> {
        self.enter_within(host_id, LONGEST_WAIT)
    }

    fn enter_within<'a>(&'a self, host_id: &'a str, wait: Duration) -> Result<Permit<'a>, Error> {
        let is_full = |inside: &mut Vec<String>| {
            inside.len() >= self.most || inside.iter().filter(|id| *id == host_id).count() >= self.most_each
        };
        let mut inside = self.inside.lock();
        if self.has_room.wait_while_for(&mut inside, is_full, wait).timed_out() {
            return Err(RemoteCode::ResourceLimit.refuse("it is busy with other requests; try again"));
        }
        inside.push(host_id.to_owned());
        Ok(Permit { gate: self, host_id })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut inside = self.gate.inside.lock();
        if let Some(index) = inside.iter().position(|id| id == self.host_id) {
            inside.swap_remove(index);
        }
        self.gate.has_room.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_at_its_limit_leaves_room_for_another() {
        let gate = RequestLimiter::new(2, 1);
        let enter = |host| gate.enter_within(host, Duration::ZERO).map_err(|error| error.code());
        let first = enter("a").unwrap();
        assert_eq!(enter("a").err(), Some(Some(RemoteCode::ResourceLimit)));
        let _second = enter("b").unwrap();
        assert_eq!(enter("c").err(), Some(Some(RemoteCode::ResourceLimit)));
        drop(first);
        assert!(enter("c").is_ok());
    }
}
