//! Finds secrets in decoded text and replaces each with `[REDACTED:kind]`.

mod rules;
mod values;

use std::collections::HashSet;
use std::ops::Range;

use crate::text::hash;
use crate::{Body, Session};

const MARKER: &str = "[REDACTED:";

/// Redacts text and counts the secrets that it removed. One secret seen twice counts once.
#[derive(Debug, Default)]
pub struct Redactor {
    seen: HashSet<u64>,
}

impl Redactor {
    pub fn secrets(&self) -> usize {
        self.seen.len()
    }

    pub fn event(&mut self, body: &mut Body) {
        body.edit_text(&mut |field, text| self.field(field, text));
    }

    /// The preview is dropped: it was cut short, and part of a secret may not look like one.
    pub fn session(&mut self, session: &mut Session) {
        session.preview = None;
        [&mut session.title, &mut session.branch].into_iter().flatten().for_each(|text| self.text(text));
    }

    /// Redacts the value of a named field, which is a secret as a whole if the name says so.
    pub fn field(&mut self, name: Option<&str>, text: &mut String) {
        self.text(text);
        if name.is_some_and(|name| values::is_secret_field(name, text)) {
            let whole = 0..text.len();
            self.replace(text, vec![(whole, "secret")]);
        }
    }

    pub fn text(&mut self, text: &mut String) {
        let found = rules::find(text);
        if !found.is_empty() {
            self.replace(text, found);
        }
    }

    /// Overlapping finds are removed as one, under the name of the first and most specific.
    fn replace(&mut self, text: &mut String, mut found: Vec<(Range<usize>, &'static str)>) {
        found.sort_by_key(|(range, _)| range.start);
        let mut clean = String::with_capacity(text.len());
        let mut done = 0;
        for (range, kind) in found {
            if range.start >= done {
                self.seen.insert(hash(&text[range.clone()]));
                clean.extend([&text[done..range.start], MARKER, kind, "]"]);
            }
            done = done.max(range.end);
        }
        clean.push_str(&text[done..]);
        *text = clean;
    }
}
