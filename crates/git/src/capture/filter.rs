//! Decides what may leave the machine.

use std::collections::{BTreeSet, HashMap, HashSet};

use baton_session::Redactor;
use baton_session::scan::{self, FoundSecret};

use crate::objects::output::{TreeChange, TreeEntry};
use crate::objects::temp_repo::TempRepo;
use crate::{Error, LeftOut, LeftOutReason, MAX_FILE_BYTES, MAX_TOTAL_BYTES, paths};

pub(super) struct OutgoingFilter<'a> {
    temp: &'a TempRepo<'a>,
    pub redactor: Redactor,
    /// The files and folders that the user wants to travel whatever they hold.
    wanted: &'a [Vec<u8>],
    /// The files that travel only for that reason.
    pub included: BTreeSet<String>,
    /// Whether a changed file held a secret before the change.
    pub has_earlier_secrets: bool,
    /// The objects that were key files before the change.
    earlier_keys: HashSet<String>,
    /// By object.
    secrets: HashMap<String, Vec<FoundSecret>>,
    /// How many bytes may still travel.
    pub room: u64,
}

/// Why a file may not travel, and the line that is at fault.
pub(super) type Objection = (LeftOutReason, Option<usize>);

impl<'a> OutgoingFilter<'a> {
    pub fn new(temp: &'a TempRepo<'a>, redactor: Redactor, wanted: &'a [Vec<u8>]) -> Self {
        let (included, earlier_keys, secrets) = Default::default();
        Self {
            temp,
            redactor,
            wanted,
            included,
            has_earlier_secrets: false,
            earlier_keys,
            secrets,
            room: MAX_TOTAL_BYTES,
        }
    }

    /// For each change, why it may not travel. Only what the changes add counts, since the receiver has
    /// their old sides, and `replaced` too.
    pub fn objections(
        &mut self,
        changes: &[TreeChange],
        replaced: &[TreeEntry],
    ) -> Result<Vec<Option<Objection>>, Error> {
        let sizes = self.temp.sizes(changes.iter().flat_map(blobs).chain(replaced).map(|entry| &entry.id))?;
        let mut verdicts: Vec<_> = changes
            .iter()
            .map(|change| self.objection_by_path_or_size(change, &sizes).map(|it| (it, None)))
            .collect();
        let passed: Vec<&TreeChange> =
            changes.iter().zip(&verdicts).filter(|(_, it)| it.is_none()).map(|(it, _)| it).collect();
        let is_readable = |entry: &&TreeEntry| {
            !entry.is_submodule() && sizes.get(&entry.id).is_some_and(|size| *size <= MAX_FILE_BYTES)
        };
        let old: BTreeSet<&str> = passed
            .iter()
            .flat_map(|it| &it.old)
            .chain(replaced)
            .filter(is_readable)
            .map(|it| &*it.id)
            .collect();
        let new: Vec<(&TreeChange, &TreeEntry)> =
            passed.iter().filter_map(|it| Some((*it, it.new.as_ref().filter(is_readable)?))).collect();

        let old_names: HashMap<&str, _> =
            passed.iter().filter_map(|it| Some((&*it.old.as_ref()?.id, it.file_name()))).collect();
        let mut earlier = HashSet::new();
        self.temp.read(&Vec::from_iter(old.iter().copied()), |id, content| {
            if old_names.get(id).is_some_and(|name| scan::is_key_file(name, content)) {
                self.earlier_keys.insert(id.to_owned());
            }
            earlier.extend(self.secrets_in(id, content).iter().map(|secret| secret.hash));
        })?;
        self.has_earlier_secrets |= !earlier.is_empty();
        let (mut objections, mut files) = (HashMap::new(), new.iter());
        self.temp.read(&Vec::from_iter(new.iter().map(|(_, entry)| &*entry.id)), |id, content| {
            let Some((change, entry)) = files.next() else { return };
            let name = change.file_name();
            let added = self.secrets_in(id, content).iter().find(|secret| !earlier.contains(&secret.hash));
            let objection = match added {
                _ if old.contains(id) => None,
                _ if !entry.is_link() && scan::is_key_file(&name, content) => {
                    Some((LeftOutReason::KeyFile, None))
                }
                _ if is_bundle_content(&name, content) => Some((LeftOutReason::Bundle, None)),
                added => added.map(|secret| (LeftOutReason::Secret, secret.line)),
            };
            objections.extend(objection.map(|objection| (&change.path, objection)));
        })?;
        let unsafe_links = self.temp.unsafe_links(passed.into_iter())?;
        for (TreeChange { path, .. }, verdict) in
            changes.iter().zip(&mut verdicts).filter(|(_, it)| it.is_none())
        {
            let is_wanted = || {
                paths::parents(path).chain([&path[..]]).any(|each| self.wanted.iter().any(|it| it == each))
            };
            match objections.get(path) {
                _ if unsafe_links.contains(path) => *verdict = Some((LeftOutReason::UnsafeLink, None)),
                Some(_) if is_wanted() => drop(self.included.insert(paths::show(path))),
                objection => *verdict = objection.copied(),
            }
        }
        Ok(verdicts)
    }

    /// Whether a change that was checked takes a secret out of its file.
    pub fn removes_secret(&self, change: &TreeChange) -> bool {
        let hashes = |entry: &Option<TreeEntry>| -> HashSet<u64> {
            entry.iter().filter_map(|it| self.secrets.get(&it.id)).flatten().map(|it| it.hash).collect()
        };
        change.old.as_ref().is_some_and(|old| self.earlier_keys.contains(&old.id))
            || !hashes(&change.old).is_subset(&hashes(&change.new))
    }

    fn secrets_in(&mut self, id: &str, content: &[u8]) -> &[FoundSecret] {
        self.secrets.entry(id.to_owned()).or_insert_with(|| all_secrets(&mut self.redactor, content))
    }

    fn objection_by_path_or_size(
        &mut self,
        change: &TreeChange,
        sizes: &HashMap<String, u64>,
    ) -> Option<LeftOutReason> {
        let sizes: Option<Vec<_>> = blobs(change).map(|entry| sizes.get(&entry.id).copied()).collect();
        let Some(sizes) = sizes else { return Some(LeftOutReason::Unreadable) };
        if !paths::is_safe(&change.path) {
            Some(LeftOutReason::UnsafePath)
        } else if self.holds_secret(&change.path) {
            Some(LeftOutReason::Secret)
        } else {
            self.admit(&sizes)
        }
    }

    /// Makes room for these objects, or says why there is none.
    pub fn admit(&mut self, sizes: &[u64]) -> Option<LeftOutReason> {
        if sizes.iter().any(|size| *size > MAX_FILE_BYTES) {
            return Some(LeftOutReason::TooLarge);
        }
        let left = self.room.checked_sub(sizes.iter().sum());
        self.room = left.unwrap_or(self.room);
        left.is_none().then_some(LeftOutReason::OverTotal)
    }

    pub fn holds_secret(&mut self, content: &[u8]) -> bool {
        !all_secrets(&mut self.redactor, content).is_empty()
    }

    pub fn redact(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redactor.text(&mut text);
        text
    }

    pub fn name(&mut self, path: &[u8], (reason, line): Objection) -> LeftOut {
        // An escape next to a secret could hide it, so such a name is redacted before it is quoted.
        let path = if self.holds_secret(path) {
            self.redact(&String::from_utf8_lossy(path)).into()
        } else {
            path.to_vec()
        };
        LeftOut { path: Some(paths::show(&path)), line, ..LeftOut::because(reason) }
    }
}

fn blobs(change: &TreeChange) -> impl Iterator<Item = &TreeEntry> {
    change.old.iter().chain(&change.new).filter(|entry| !entry.is_submodule())
}

fn all_secrets(redactor: &mut Redactor, content: &[u8]) -> Vec<FoundSecret> {
    let mut all = Vec::new();
    // Memory can always be read.
    drop(scan::secrets(redactor, content, &mut |secret| {
        all.push(secret);
        true
    }));
    all
}

/// Whether a file is named as one of baton's bundles, or is one that is not encrypted.
fn is_bundle_content(name: &str, content: &[u8]) -> bool {
    const FIRST_ENTRY: &[u8] = b"manifest.json";
    let mut first = [0; FIRST_ENTRY.len()];
    let read =
        zstd::Decoder::new(content).and_then(|mut tar| std::io::Read::read_exact(&mut tar, &mut first));
    name.to_lowercase().ends_with(".baton") || read.is_ok() && first == FIRST_ENTRY
}
