//! Finds secrets in decoded text and replaces each with `[REDACTED:kind]`.

mod assignment;
mod extent;
mod formats;
mod known;
mod named;
mod names;
mod plain;
mod positions;
mod rules;
mod values;

use std::collections::HashSet;
use std::ops::Range;

use crate::text::{hash, printable};
use crate::{Body, Session};
use known::Known;
use plain::Plain;

const MARKER: &str = "[REDACTED:";

/// Where a secret is, and its kind.
type Find = (Range<usize>, &'static str);

/// Redacts text and counts the secrets that it removed. One secret seen twice counts once, and a
/// distinctive one is from then on removed wherever it stands.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    seen: HashSet<u64>,
    known: Known,
}

impl Redactor {
    pub fn secrets(&self) -> usize {
        self.seen.len()
    }

    pub fn event(&mut self, body: &mut Body) {
        body.edit_text(&mut |field, text| self.field(field, text));
        if !self.known.is_empty() {
            body.edit_text(&mut |_, text| self.repeats(text));
        }
    }

    /// The preview is dropped: it was cut short, and part of a secret may not look like one.
    pub fn session(&mut self, session: &mut Session) {
        session.preview = None;
        [&mut session.title, &mut session.branch].into_iter().flatten().for_each(|text| self.text(text));
    }

    /// Redacts the value of a named field, which is a secret as a whole if the name says so.
    pub fn field(&mut self, name: Option<&str>, text: &mut String) {
        self.text(text);
        if name.is_some_and(|name| assignment::is_secret_field(name, text)) {
            let whole = vec![(0..text.len(), "secret")];
            self.known.learn(text, "secret");
            self.replace(text, whole);
        }
    }

    pub fn text(&mut self, text: &mut String) {
        self.redact(text, rules::find, rules::find_formats);
    }

    /// Removes only the secrets that were found before, for a text that was redacted earlier than they were.
    pub fn repeats(&mut self, text: &mut String) {
        if !self.known.is_empty() {
            self.redact(text, |_| Vec::new(), |_| Vec::new());
        }
    }

    /// A colour code may also be all that parts a key from the word before it, hence `find_coloured`.
    fn redact(
        &mut self,
        text: &mut String,
        find: fn(&str) -> Vec<Find>,
        find_coloured: fn(&str) -> Vec<Find>,
    ) {
        let (uncoloured, printed) = Plain::views(text);
        let mut found = Vec::new();
        for view in std::iter::once(&uncoloured).chain(&printed) {
            let mut own = find(&view.text);
            own.iter().for_each(|(range, kind)| self.known.learn(&view.text[range.clone()], kind));
            own.extend(self.known.find(&view.text));
            found.extend(own.into_iter().map(|(range, kind)| (view.original(range), kind)));
        }
        if !uncoloured.is_whole() {
            found.extend(find_coloured(text));
        }
        if !found.is_empty() {
            self.replace(text, found);
        }
    }

    /// Overlapping finds are removed as one, under the name of the first and most specific.
    fn replace(&mut self, text: &mut String, mut found: Vec<Find>) {
        found.sort_by_key(|(range, _)| range.start);
        let mut clean = String::with_capacity(text.len());
        let mut done = 0;
        for (range, kind) in found {
            if range.start >= done {
                self.seen.insert(hash(&*printable(&text[range.clone()])));
                clean.extend([&text[done..range.start], MARKER, kind, "]"]);
            }
            done = done.max(range.end);
        }
        clean.push_str(&text[done..]);
        *text = clean;
    }
}
