//! Turns a second whole reading of a store that changes in place into the changes since the first.

use baton_session::text::fingerprint;
use baton_session::{Change, EventId};
use serde::{Deserialize, Serialize};

/// A fingerprint of each event that has been reported.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rewrites(Vec<u64>);

impl Rewrites {
    pub fn pass(&mut self, change: Change, sink: &mut dyn FnMut(Change)) {
        let Change::Add { id, place, event } = change else { return sink(change) };
        let print = fingerprint(&(place, &event));
        match self.0.get_mut(id as usize) {
            Some(known) if *known == print => {}
            Some(known) => {
                *known = print;
                sink(Change::Replace { id, place, event });
            }
            None => {
                self.0.push(print);
                sink(Change::Add { id, place, event });
            }
        }
    }

    /// Takes back the events that the new reading, of `count` events, no longer has.
    pub fn finish(&mut self, count: EventId, sink: &mut dyn FnMut(Change)) {
        if self.0.len() > count as usize {
            self.0.truncate(count as usize);
            sink(Change::Truncate(count));
        }
    }
}
