//! Loads events without their secrets.

use baton_agents::{Error, Loader};
use baton_session::{Bodies, Entry, Event, Redactor};

/// How many bytes of earlier events are read for the secrets in them.
pub(super) const FOR_A_PAGE: usize = 8 << 20;
pub(super) const FOR_A_HIT: usize = 1 << 20;

pub(super) struct Redacted {
    pub loader: Loader,
    pub redactor: Redactor,
}

impl Redacted {
    /// A password that is known for one by its name may be repeated bare, pages later. So the last
    /// `bytes` of `earlier` are read first.
    pub fn after(earlier: &[Entry], loader: Loader, bytes: usize) -> Result<Self, Error> {
        let mut total = 0;
        let too_far = earlier.iter().rposition(|entry| {
            total += entry.size as usize + entry.result_size as usize;
            total > bytes
        });
        let mut bodies = Self { loader, redactor: Redactor::default() };
        for entry in &earlier[too_far.map_or(0, |index| index + 1)..] {
            bodies.load(entry)?;
        }
        Ok(bodies)
    }
}

impl Bodies for Redacted {
    type Error = Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Error> {
        let mut event = self.loader.load(entry)?;
        self.redactor.event(&mut event.body);
        Ok(event)
    }
}
