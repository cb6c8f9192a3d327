//! Loads events without their secrets.

use std::collections::BTreeSet;

use baton_agents::{Error, Loader};
use baton_session::{Bodies, Entry, Event, Redactor};

/// How many bytes before an event are read for the secrets in them.
pub(super) const FOR_A_PAGE: u64 = 8 << 20;
pub(super) const FOR_A_HIT: u64 = 1 << 20;

/// A password that is known for one by its name may be repeated bare, pages later. So what comes
/// before an event is read first, in whatever order events are asked for.
pub(super) struct Redacted<'a> {
    pub loader: Loader,
    pub redactor: Redactor,
    entries: &'a [Entry],
    /// The bytes up to the end of each entry.
    ends: Vec<u64>,
    /// The indexes of the entries that the redactor has not seen.
    unread: BTreeSet<usize>,
    reach: u64,
}

impl<'a> Redacted<'a> {
    /// `entries` are all of the session's.
    pub fn new(entries: &'a [Entry], loader: Loader, reach: u64) -> Self {
        let ends = entries.iter().scan(0, |total, entry| {
            *total += u64::from(entry.size) + u64::from(entry.result_size);
            Some(*total)
        });
        let (ends, unread) = (ends.collect(), (0..entries.len()).collect());
        Self { loader, redactor: Redactor::default(), entries, ends, unread, reach }
    }

    /// Reads those of the first `count` entries that end within reach of the next.
    pub fn learn_before(&mut self, count: usize) -> Result<(), Error> {
        let ends = &self.ends[..count.min(self.ends.len())];
        let start = ends.last().copied().unwrap_or(0);
        let near = ends.partition_point(|end| end + self.reach < start)..ends.len();
        let (entries, unread): (_, Vec<usize>) = (self.entries, self.unread.range(near).copied().collect());
        unread.into_iter().try_for_each(|index| self.read(index, &entries[index]).map(drop))
    }

    fn read(&mut self, index: usize, entry: &Entry) -> Result<Event, Error> {
        let mut event = self.loader.load(entry)?;
        self.redactor.event(&mut event.body);
        self.unread.remove(&index);
        Ok(event)
    }
}

impl Bodies for Redacted<'_> {
    type Error = Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Error> {
        let index = self.entries.partition_point(|earlier| earlier.id < entry.id);
        self.learn_before(index)?;
        self.read(index, entry)
    }
}
