//! A build with nothing to do, and how that is known without reading the source.

use baton_agents::Source;

use crate::agents_handoff::hashing::sha256;
use crate::format::entry::StoreEntry;
use crate::format::layout::{self, ListedEntry};
use crate::{Build, Built, Error, Store};

/// Changes whenever the build might find other turns, or put them in another store entry.
pub(crate) fn stamp(source: &Source, request: &Build) -> String {
    sha256(
        serde_json::json!([env!("CARGO_PKG_VERSION"), source.stamp(), source.key, request.session])
            .to_string(),
    )
}

impl Store<'_> {
    /// The user's own entry of the source as it is now, if that verifies and the request changes nothing.
    pub(super) fn up_to_date(
        &self,
        source: &Source,
        stamp: &str,
        request: &Build,
    ) -> Result<Option<ListedEntry>, Error> {
        let is_current = |ListedEntry { place, manifest }: &ListedEntry| {
            let details = manifest.details(&place.dir(self.root())).ok().flatten();
            let is_stored =
                |key, value: &Option<String>| value.as_ref().is_none_or(|it| it == manifest.text(key));
            details.and_then(|it| it.source?.stamp).is_some_and(|it| it == stamp)
                && request.objective.is_none()
                && is_stored("harness", &request.harness)
                && is_stored("model", &request.model)
        };
        let Some(stamped) = layout::all(self.root())?.into_iter().find(is_current) else { return Ok(None) };
        let Some(found) =
            self.existing(source, stamped.manifest.text("session"), request)?.filter(is_current)
        else {
            return Ok(None);
        };
        let (checked, report) = self.check(found.place)?;
        Ok((report.ok && report.is_own()).then_some(checked))
    }

    pub(super) fn unchanged(&self, entry: &StoreEntry, warnings: Vec<String>) -> Built {
        Built { built: false, saved: self.saved(entry), new: 0, updated: 0, redacted: 0, links: 0, warnings }
    }
}
