//! How often each sender has sent in the last minute.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Rates(HashMap<String, VecDeque<Instant>>);

impl Rates {
    /// Counts one more, unless the sender has reached `max`.
    pub fn admit(&mut self, sender: String, max: usize, now: Instant) -> bool {
        self.0.retain(|_, times| {
            times.drain(..times.partition_point(|time| now.duration_since(*time) > MINUTE));
            !times.is_empty()
        });
        let times = self.0.entry(sender).or_default();
        let has_room = times.len() < max;
        times.extend(has_room.then_some(now));
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_send_counts_for_a_minute_and_a_refused_one_does_not_count() {
        let (mut rates, began) = (Rates::default(), Instant::now());
        let is_admitted = |second: &u64| rates.admit("a".into(), 2, began + Duration::from_secs(*second));
        assert_eq!(
            [0, 30, 59, 61, 62, 91].into_iter().filter(is_admitted).collect::<Vec<_>>(),
            [0, 30, 61, 91]
        );
    }
}
