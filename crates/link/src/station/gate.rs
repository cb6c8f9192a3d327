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
    /// When each source's failed attempts are paid off.
    debts: Mutex<HashMap<Source, Instant>>,
}

/// A place in the waiting room, until it is dropped.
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
        let mut debts = self.debts.lock();
        debts.retain(|_, paid_at| *paid_at > now);
        let paid_at = debts.get(&source).copied().unwrap_or(now) + ATTEMPT_COST;
        let may = paid_at <= now + BURST * ATTEMPT_COST && debts.len() < MAX_SOURCES;
        if may {
            debts.insert(source, paid_at);
        }
        may
    }

    /// An attempt that succeeds costs nothing.
    pub fn refund(&self, source: Source) {
        self.debts.lock().entry(source).and_modify(|paid_at| *paid_at -= ATTEMPT_COST);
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
        let (gate, now) = (HandshakeLimiter::default(), Instant::now());
        let tries = |at| (0..100).filter(|_| gate.may_try(None, at)).count();
        assert_eq!([tries(now), tries(now + ATTEMPT_COST)], [8, 1]);
        assert!(gate.may_try(OTHER, now));
    }

    #[test]
    fn one_source_fills_only_its_own_places() {
        let gate = HandshakeLimiter::default();
        let tickets: Vec<HandshakePermit> = std::iter::from_fn(|| gate.enter(None)).collect();
        assert_eq!((tickets.len(), gate.enter(OTHER).is_some()), (MAX_WAITING_PER_SOURCE, true));
        drop(tickets);
        assert!(gate.enter(None).is_some());
    }

    #[test]
    fn many_sources_fill_the_room() {
        let gate = HandshakeLimiter::default();
        let tickets: Vec<HandshakePermit> =
            (0..1_000_u32).filter_map(|number| gate.enter(Some(IpAddr::V4(number.into())))).collect();
        assert_eq!(tickets.len(), 256);
    }
}
