//! Bounds on hosts that have not yet shown that they are trusted. Each source has its own share.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const MAX_WAITING: usize = 256;
const MAX_WAITING_PER_SOURCE: usize = 32;
/// A source may try this many invitations at once, and then one in each [`ATTEMPT_COST`].
const BURST: u32 = 8;
const ATTEMPT_COST: Duration = Duration::from_secs(5);
const MAX_SOURCES: usize = 4_096;

/// `None` is the relay.
pub(super) type Source = Option<IpAddr>;

#[derive(Default)]
pub(super) struct HandshakeLimiter {
    waiting: Arc<Mutex<Vec<Source>>>,
    /// When each source's failed attempts stop counting against it.
    blocked_until: Mutex<HashMap<Source, Instant>>,
}

/// Counts as one handshake in progress until it is dropped.
pub(super) struct HandshakePermit(Arc<Mutex<Vec<Source>>>, Source);

impl HandshakeLimiter {
    pub fn enter(&self, source: Source) -> Option<HandshakePermit> {
        let mut waiting = self.waiting.lock();
        let own = waiting.iter().filter(|each| **each == source).count();
        (waiting.len() < MAX_WAITING && own < MAX_WAITING_PER_SOURCE).then(|| {
            waiting.push(source);
            HandshakePermit(self.waiting.clone(), source)
        })
    }

    /// Counts an attempt to enrol, if the source has one left.
    pub fn may_try(&self, source: Source, now: Instant) -> bool {
        let mut blocked_until = self.blocked_until.lock();
        blocked_until.retain(|_, until| *until > now);
        let until = blocked_until.get(&source).copied().unwrap_or(now) + ATTEMPT_COST;
        let may = until <= now + BURST * ATTEMPT_COST && blocked_until.len() < MAX_SOURCES;
        if may {
            blocked_until.insert(source, until);
        }
        may
    }

    /// An attempt that succeeds costs nothing.
    pub fn refund(&self, source: Source) {
        self.blocked_until.lock().entry(source).and_modify(|until| *until -= ATTEMPT_COST);
    }
}

impl Drop for HandshakePermit {
    fn drop(&mut self) {
        let mut waiting = self.0.lock();
        if let Some(index) = waiting.iter().position(|source| *source == self.1) {
            waiting.swap_remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OTHER: Source = Some(IpAddr::V4(std::net::Ipv4Addr::LOCALHOST));

    #[test]
    fn one_source_uses_up_only_its_own_attempts() {
        let (limiter, now) = (HandshakeLimiter::default(), Instant::now());
        let tries = |at| (0..100).filter(|_| limiter.may_try(None, at)).count();
        assert_eq!([tries(now), tries(now + ATTEMPT_COST)], [8, 1]);
        assert!(limiter.may_try(OTHER, now));
    }

    #[test]
    fn one_source_uses_up_only_its_own_permits() {
        let limiter = HandshakeLimiter::default();
        let permits: Vec<HandshakePermit> = std::iter::from_fn(|| limiter.enter(None)).collect();
        assert_eq!((permits.len(), limiter.enter(OTHER).is_some()), (MAX_WAITING_PER_SOURCE, true));
        drop(permits);
        assert!(limiter.enter(None).is_some());
    }

    #[test]
    fn many_sources_reach_the_overall_limit() {
        let limiter = HandshakeLimiter::default();
        let permits: Vec<HandshakePermit> =
            (0..1_000_u32).filter_map(|number| limiter.enter(Some(IpAddr::V4(number.into())))).collect();
        assert_eq!(permits.len(), 256);
    }
}
