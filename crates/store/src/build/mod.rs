//! `build` and `auto`: from a source to a new store entry, or to the next revision of one.

pub(crate) mod extend;
pub(crate) mod federate;
pub(crate) mod moving;
pub(crate) mod reading;
mod unchanged;

use std::path::Path;

use baton_agents::Source;
use baton_session::Redactor;
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use crate::format::entry::StoreEntry;
use crate::format::layout::{self, ListedEntry};
use crate::format::manifest::{HASH, Manifest, UNKNOWN};
use crate::format::names;
use crate::{Error, Saved, Store};
use extend::{Extension, extend};
use reading::Reading;
use unchanged::stamp;

/// How long `auto` leaves a store entry alone after a build.
pub const MIN_FRESH_MS: u64 = 60_000;

#[derive(Clone, Debug, Default)]
pub struct Build {
    /// A file, or a session as other commands take it.
    pub source: String,
    pub session: Option<String>,
    pub harness: Option<String>,
    pub model: Option<String>,
    pub project: Option<String>,
    pub objective: Option<String>,
    pub allow_bad_lines: bool,
    pub force_harness: bool,
    pub force_model: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Built {
    /// False if nothing was written.
    pub built: bool,
    #[serde(flatten)]
    pub saved: Saved,
    pub new: usize,
    /// Stored turns that were completed or rewound.
    pub updated: usize,
    /// Distinct secrets in the source.
    pub redacted: usize,
    pub links: usize,
    pub warnings: Vec<String>,
}

impl Store<'_> {
    pub fn build(&self, request: &Build) -> Result<Built, Error> {
        self.build_from(reading::locate(self.env, &request.source)?, request, None)
    }

    /// Builds, unless the last build is less than `min_fresh_ms` old. What that skips, the next call takes.
    pub fn auto(&self, request: &Build, min_fresh_ms: u64) -> Result<Built, Error> {
        let source = reading::locate(self.env, &request.source)?;
        let id = request.session.clone().map_or_else(|| source.read_summary().map(|it| it.session.id), Ok)?;
        let lock = self.lock_for_reading()?;
        if let Some(ListedEntry { place, manifest }) =
            self.existing(&source, &id, request)?.filter(|_| min_fresh_ms > 0)
        {
            let interval = SignedDuration::from_millis(i64::try_from(min_fresh_ms).unwrap_or(i64::MAX));
            let latest = self.env.now().max(source.modified);
            // After the clock has gone back, the age of the last build is not known.
            if manifest
                .updated()
                .is_some_and(|built| built <= self.env.now() && latest.duration_since(built) < interval)
            {
                return Ok(self.unchanged(&StoreEntry::new(place, manifest), Vec::new()));
            }
        }
        drop(lock);
        self.build_from(source, request, None)
    }

    /// `parent` is the store entry that the session was dispatched from.
    pub(crate) fn build_from(
        &self,
        source: Source,
        request: &Build,
        parent: Option<&StoreEntry>,
    ) -> Result<Built, Error> {
        let root = self.root();
        request.project.as_deref().map(names::slug).transpose()?;
        let lock = self.lock_for_writing()?;
        layout::gather(root, &lock)?;
        let stamp = stamp(&source, request);
        if let Some(ListedEntry { place, manifest }) = self.up_to_date(&source, &stamp, request)? {
            tracing::debug!(entry = %place, "the source has not changed since the last build");
            return Ok(self.unchanged(&StoreEntry::new(place, manifest), Vec::new()));
        }
        let mut reading = Reading::of(self.env, source, self.scratch())?;
        let (path, mut warnings) = (reading.source.path().to_owned(), reading.summary.warnings.clone());
        if reading.has_bad_lines && !request.allow_bad_lines {
            return Err(Error::BadLines { path, details: warnings.join("; ") });
        }
        if !reading.summary.has_conversation || reading.turns.iter().all(|turn| turn.rewound) {
            return Err(Error::NoTurns { path });
        }

        let id = request.session.clone().unwrap_or_else(|| reading.summary.session.id.clone());
        let (mut entry, mut is_stale) = match self.existing(&reading.source, &id, request)? {
            Some(found) => {
                let (entry, report) = self.load(root, found.place)?;
                report.require_record()?;
                warnings.extend(
                    report
                        .faults
                        .iter()
                        .map(|fault| format!("{}; the store entry was rendered again", fault.reason)),
                );
                (entry, !report.ok)
            }
            None => (self.start(&reading, &id, request, parent)?, true),
        };
        let before = (entry.manifest.clone(), entry.details.objective.clone());
        let extension = extend(&mut entry, &mut reading)?;
        if extension != Extension::default() {
            entry.manifest.demote();
            is_stale = true;
        }
        if let Some(mark) = &mut entry.details.source {
            mark.stamp = (!reading.has_bad_lines).then_some(stamp);
        }
        self.describe(&mut entry, &mut reading, request);
        if let Some(parent) = parent {
            entry.manifest.set("dispatched_from", parent.place.to_string());
            entry.manifest.set("parent_manifest_sha256", parent.manifest.text(HASH));
        }
        if !is_stale && before == (entry.manifest.clone(), entry.details.objective.clone()) {
            return Ok(self.unchanged(&entry, warnings));
        }
        let is_file = self.env.resolve(Path::new(&request.source)).is_file();
        entry.manifest.add(
            "source_paths",
            &if is_file { request.source.as_str().into() } else { path.to_string_lossy() },
        );
        entry.manifest.revise(&self.now());
        let links = self.save(&lock, &mut entry, None)?;
        let (new, updated, redacted) = (extension.added, extension.updated, reading.redactor.secrets());
        Ok(Built { built: true, saved: self.saved(&entry), new, updated, redacted, links, warnings })
    }

    /// The store entry that this source extends.
    pub(crate) fn existing(
        &self,
        source: &Source,
        id: &str,
        request: &Build,
    ) -> Result<Option<ListedEntry>, Error> {
        let project = request.project.as_deref().map(names::slug).transpose()?;
        let is_from_it = |found: &ListedEntry| {
            found
                .manifest
                .list("source_paths")
                .iter()
                .any(|path| self.env.resolve(Path::new(path)) == source.path())
        };
        // agents-handoff names an agent's session after its file.
        let stem =
            source.path().file_stem().filter(|_| request.session.is_none() && source.agent().is_some());
        let is_it = |found: &&ListedEntry| match found.manifest.text("session") {
            "" => found.place.folder == names::folder(id),
            session => session == id || (stem.is_some_and(|stem| stem == session) && is_from_it(found)),
        };
        let all = layout::all(self.root())?;
        let in_project =
            all.iter().filter(|found| project.as_ref().is_none_or(|it| *it == found.place.project));
        let mut matches: Vec<&ListedEntry> = in_project.filter(is_it).collect();
        if matches.iter().any(|found| is_from_it(found)) {
            matches.retain(|found| is_from_it(found));
        }
        layout::only(id, matches)
    }

    fn start(
        &self,
        reading: &Reading,
        id: &str,
        request: &Build,
        parent: Option<&StoreEntry>,
    ) -> Result<StoreEntry, Error> {
        let agent = reading.source.agent().map(|agent| agent.name());
        fn last_name(path: &Path) -> Option<&str> {
            path.file_name()?.to_str()
        }
        let candidates = [
            request.project.as_deref(),
            parent.map(|parent| parent.place.project.as_str()),
            self.config.project_name.as_deref(),
            reading
                .summary
                .session
                .cwd
                .as_deref()
                .filter(|_| agent.is_some())
                .map(Path::new)
                .and_then(last_name),
            reading.thread.as_deref().and_then(names::tagged),
            reading.source.path().parent().and_then(last_name).and_then(names::tagged),
            request.harness.as_deref().or(agent).filter(|harness| *harness != UNKNOWN),
        ];
        let project = candidates.into_iter().flatten().find_map(|name| names::slug(name).ok());
        let place = layout::vacant(
            self.root(),
            project.as_deref().unwrap_or(names::UNSORTED),
            &names::folder(id),
            id,
        )?;
        let harness = request.harness.as_deref().or(agent).unwrap_or(UNKNOWN);
        let mut entry = StoreEntry::new(place, Manifest::new(id, harness, &self.now()));
        entry.details.agent = agent.map(str::to_owned);
        entry.details.adopted = reading.source.is_unsigned_brief();
        Ok(entry)
    }

    /// A stored harness or model stays, unless it is unknown or the request insists.
    fn describe(&self, entry: &mut StoreEntry, reading: &mut Reading, request: &Build) {
        let StoreEntry { manifest, details, contract, .. } = entry;
        let named = [
            ("harness", &request.harness, request.force_harness),
            ("model", &request.model, request.force_model),
        ];
        for (key, value, is_forced) in named {
            if let Some(value) =
                value.as_deref().filter(|_| is_forced || ["", UNKNOWN].contains(&manifest.text(key)))
            {
                manifest.set(key, value);
            }
        }
        if let Some(model) =
            reading.summary.session.model.as_deref().filter(|_| manifest.text("model").is_empty())
        {
            manifest.set("model", model);
        }
        manifest.set("raw_sha256", reading.raw_sha256.as_str());
        details.cwd = reading.summary.session.cwd.clone().or(details.cwd.take());
        if let Some(mut objective) = request.objective.clone() {
            Redactor::default().text(&mut objective);
            details.objective = Some(objective);
        }
        details.objective.iter_mut().chain([&mut contract.0]).for_each(|text| reading.redactor.repeats(text));
    }
}
