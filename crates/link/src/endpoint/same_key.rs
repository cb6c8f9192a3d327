//! Notices two machines that have one host key, as after a home was copied.
//!
//! A host that restarts replaces its own link. But a run that was replaced never returns, unless it is another
//! machine's. The machine that has the link then keeps it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use iroh::endpoint::{Connection, ConnectionError, VarInt};

const CLOSE_CODE: VarInt = VarInt::from_u32(1);
const RUNS_KEPT: usize = 8;
/// The machine that is refused dials again well within this.
const REMEMBERED: Duration = Duration::from_secs(60);

pub(super) const THEIRS: &str = "two machines use this host's key, and only one of them is linked; on the one that \
    is a copy, delete host.key in baton's state folder, run `baton service restart` and pair it again";
pub(super) const OURS: &str = "it is linked with another machine that has the same key as this one; on the one that \
    is a copy, delete host.key in baton's state folder, run `baton service restart` and pair it again";

#[derive(Default)]
pub(super) struct RunHistory {
    /// The current one first.
    runs: VecDeque<String>,
    returned_at: Option<Instant>,
}

impl RunHistory {
    /// Whether `run` may have the link.
    pub fn admit(&mut self, run: &str, is_linked: bool) -> bool {
        if self.runs.iter().skip(1).any(|earlier| earlier == run) && is_linked {
            self.returned_at = Some(Instant::now());
            return false;
        }
        self.runs.retain(|earlier| earlier != run);
        self.runs.push_front(run.to_owned());
        self.runs.truncate(RUNS_KEPT);
        true
    }

    pub fn has_two_machines(&self) -> bool {
        self.returned_at.is_some_and(|at| at.elapsed() < REMEMBERED)
    }
}

pub(super) fn refuse(connection: &Connection) {
    connection.close(CLOSE_CODE, b"");
}

pub(super) fn was_refused(connection: &Connection) -> bool {
    matches!(connection.close_reason(), Some(ConnectionError::ApplicationClosed(it)) if it.error_code == CLOSE_CODE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_replaces_the_link_and_a_second_machine_does_not_take_it_back() {
        let mut history = RunHistory::default();
        assert!(history.admit("a", false) && history.admit("a", true) && history.admit("b", true));
        assert!(!history.has_two_machines());
        assert!(!history.admit("a", true) && history.has_two_machines());
        assert!(history.admit("a", false));
    }
}
