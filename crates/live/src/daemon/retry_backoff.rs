//! When to look again for a missing session. Looking lists every session, and a target may never appear.

use std::collections::HashSet;
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct RetryBackoff {
    missing: HashSet<String>,
    /// When the last look was, and the pause after it.
    last: Option<(Instant, Duration)>,
}

impl RetryBackoff {
    /// At once for something that was not missing before, and then ever less often.
    pub fn is_due(&mut self, missing: HashSet<String>, now: Instant) -> bool {
        let is_new = !missing.is_subset(&self.missing);
        self.missing = missing;
        let pause = match self.last {
            _ if self.missing.is_empty() => return false,
            Some((at, pause)) if !is_new && now < at + pause => return false,
            Some((_, pause)) if !is_new => MAX_PAUSE.min(2 * pause),
            _ => FIRST_PAUSE,
        };
        self.last = Some((now, pause));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_never_comes_is_looked_for_once_a_minute_and_what_is_new_at_once() {
        let (mut backoff, began) = (RetryBackoff::default(), Instant::now());
        let mut is_due = |ids: &[&str], second| {
            backoff.is_due(ids.iter().map(|id| id.to_string()).collect(), began + Duration::from_secs(second))
        };
        let looks: Vec<u64> = (0..200).filter(|second| is_due(&["a"], *second)).collect();
        assert_eq!(looks, [0, 1, 2, 3, 5, 9, 17, 33, 65, 125, 185]);
        assert_eq!([is_due(&["a", "b"], 200), is_due(&["b"], 200), is_due(&[], 999)], [true, false, false]);
    }
}
