//! Decides what may leave the machine.

use std::collections::{HashMap, HashSet};

use baton_session::Redactor;

use super::output::{Change, Entry};
use super::scratch::Scratch;
use super::{Error, LeftOut, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Reason, paths};

pub(super) struct Screen<'a> {
    scratch: &'a Scratch<'a>,
    pub redactor: Redactor,
    has_secret: HashMap<String, bool>,
    /// How many bytes may still travel.
    pub room: u64,
}

impl<'a> Screen<'a> {
    pub fn new(scratch: &'a Scratch<'a>, redactor: Redactor) -> Self {
        Self { scratch, redactor, has_secret: HashMap::new(), room: MAX_TOTAL_BYTES }
    }

    /// For each change, why it may not travel. Both sides count, because a patch shows what it removes.
    pub fn judge(&mut self, changes: &[Change]) -> Result<Vec<Option<Reason>>, Error> {
        let sizes = self.scratch.sizes(changes.iter().flat_map(blobs).map(|entry| &entry.id))?;
        let mut verdicts: Vec<_> = changes.iter().map(|change| self.by_outside(change, &sizes)).collect();
        let passed =
            || changes.iter().zip(&verdicts).filter(|(_, verdict)| verdict.is_none()).map(|pair| pair.0);
        let unread: HashSet<_> = passed().flat_map(blobs).map(|entry| entry.id.as_str()).collect();
        let mut unread: Vec<_> = unread.into_iter().filter(|id| !self.has_secret.contains_key(*id)).collect();
        unread.sort_unstable();
        let unsafe_links = unsafe_links(self.scratch, passed())?;
        self.scratch.read(&unread, |id, content| {
            let has_secret = self.holds_secret(content);
            self.has_secret.insert(id.into(), has_secret);
        })?;
        for (change, verdict) in changes.iter().zip(&mut verdicts).filter(|(_, verdict)| verdict.is_none()) {
            if blobs(change).any(|entry| self.has_secret.get(&entry.id) != Some(&false)) {
                *verdict = Some(Reason::Secret);
            } else if unsafe_links.contains(&change.path) {
                *verdict = Some(Reason::UnsafeLink);
            }
        }
        Ok(verdicts)
    }

    fn by_outside(&mut self, change: &Change, sizes: &HashMap<String, u64>) -> Option<Reason> {
        let sizes: Option<Vec<_>> = blobs(change).map(|entry| sizes.get(&entry.id).copied()).collect();
        let Some(sizes) = sizes else { return Some(Reason::Unreadable) };
        if !paths::is_safe(&change.path) {
            Some(Reason::UnsafePath)
        } else if self.holds_secret(&change.path) {
            Some(Reason::Secret)
        } else {
            self.admit(&sizes)
        }
    }

    /// Makes room for these objects, or says why there is none.
    pub fn admit(&mut self, sizes: &[u64]) -> Option<Reason> {
        if sizes.iter().any(|size| *size > MAX_FILE_BYTES) {
            return Some(Reason::TooLarge);
        }
        let left = self.room.checked_sub(sizes.iter().sum());
        self.room = left.unwrap_or(self.room);
        left.is_none().then_some(Reason::OverTotal)
    }

    pub fn holds_secret(&mut self, content: &[u8]) -> bool {
        const WINDOW: usize = 1 << 20;
        const OVERLAP: usize = 64 << 10;
        let mut is_found = false;
        // It reads on after a find, to learn the other secrets too.
        for start in (0..content.len()).step_by(WINDOW) {
            let window = &content[start..content.len().min(start + WINDOW + OVERLAP)];
            for text in readings(window) {
                is_found |= self.redact(&text) != text;
            }
        }
        is_found
    }

    pub fn redact(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redactor.text(&mut text);
        text
    }

    pub fn name(&mut self, path: &[u8], reason: Reason) -> LeftOut {
        // An escape next to a secret could hide it, so such a name is redacted before it is quoted.
        let path = if self.holds_secret(path) {
            self.redact(&String::from_utf8_lossy(path)).into()
        } else {
            path.to_vec()
        };
        LeftOut { path: Some(paths::show(&path)), commit: None, reason }
    }
}

fn blobs(change: &Change) -> impl Iterator<Item = &Entry> {
    change.old.iter().chain(&change.new).filter(|entry| !entry.is_submodule())
}

/// The paths at which `changes` make a link that may lead out of the tree.
pub(super) fn unsafe_links<'c>(
    scratch: &Scratch<'_>,
    changes: impl Iterator<Item = &'c Change>,
) -> Result<HashSet<&'c Vec<u8>>, Error> {
    let link = |change: &'c Change| {
        Some((change.new.as_ref().filter(|new| new.is_link())?.id.as_str(), &change.path))
    };
    let (ids, places): (Vec<_>, Vec<_>) = changes.filter_map(link).unzip();
    let (mut places, mut found) = (places.into_iter(), HashSet::new());
    scratch.read(&ids, |_, target| {
        found.extend(places.next().filter(|path| !paths::is_safe_link(path, target)))
    })?;
    Ok(found)
}

/// The texts that bytes may hold. Binary data is read as the lines of text within it, and again as UTF-16
/// at both alignments. Padded with zeros, that covers both byte orders.
fn readings(bytes: &[u8]) -> Vec<String> {
    let narrow = String::from_utf8_lossy(bytes);
    if !bytes.contains(&0) {
        return vec![narrow.into()];
    }
    let wide = |skip: usize| {
        let latin = |unit: &[u8]| match unit {
            [byte] | [byte, 0] if !is_noise(char::from(*byte)) => char::from(*byte),
            _ => '\n',
        };
        bytes[skip..].chunks(2).map(latin).collect()
    };
    vec![narrow.replace(is_noise, "\n"), wide(0), wide(1)]
}

fn is_noise(c: char) -> bool {
    c == char::REPLACEMENT_CHARACTER || c.is_control() && !matches!(c, '\t' | '\r' | '\x1b')
}
