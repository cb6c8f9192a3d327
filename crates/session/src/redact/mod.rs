//! Finds secrets in decoded text and replaces each with `[REDACTED:kind]`.

mod assignment;
mod commands;
mod extent;
mod formats;
mod keywords;
mod known;
mod learning;
mod named;
mod names;
mod plain;
mod positions;
mod printed;
mod providers;
mod random;
mod replaced;
mod rule;
mod rules;
mod structures;
mod values;

use std::collections::HashSet;
use std::ops::Range;

use crate::text::{hash, printable};
use crate::{Body, Change, Outcome, Session};
use known::Known;
use plain::Plain;
pub use random::is_gibberish;

const MARKER: &str = "[REDACTED:";

/// Where a secret is, and its kind.
pub type Find = (Range<usize>, &'static str);

/// Redacts text and counts the secrets that it removed. One secret seen twice counts once, and a
/// distinctive one is from then on removed wherever it stands.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    seen: HashSet<u64>,
    known: Known,
    searched: learning::Searched,
    open_calls: printed::OpenCalls,
}

impl Redactor {
    pub fn secrets(&self) -> usize {
        self.seen.len()
    }

    /// One that knows the same secrets, and has removed none yet.
    pub fn with_no_count(&self) -> Self {
        Self { known: self.known.clone(), ..Self::default() }
    }

    /// How many secrets it would remove wherever they stand.
    pub fn known(&self) -> usize {
        self.known.len()
    }

    /// Whether a word of `text` could be a secret that only some other text gives away.
    pub fn may_need_context(text: &str) -> bool {
        learning::words(text).any(values::is_unmistakable)
    }

    /// Remembers the secrets that a reader has come across, and changes nothing. They are not counted.
    pub fn learn_from(&mut self, change: Change) {
        match change {
            Change::Add { id, mut event, .. } | Change::Replace { id, mut event, .. } => {
                self.learn_from_event(&mut event.body);
                if let Body::Tool(call) = event.body {
                    self.open_calls.add(id, call.action);
                }
            }
            Change::Finish { id, result, .. } => {
                self.learn(None, &result.content.text);
                if let Some(action) = self.open_calls.take(id) {
                    printed::learn(&mut self.known, &action, &result.content.text);
                    if result.outcome == Outcome::Running {
                        self.open_calls.add(id, action);
                    }
                }
            }
            Change::Retract(_) | Change::Detach(_) | Change::Restore(_) | Change::Truncate(_) => {}
        }
    }

    /// The same for one event, which is not changed.
    fn learn_from_event(&mut self, body: &mut Body) {
        body.edit_text(&mut |field, text| self.learn(field, text));
        self.learn_from_call(body);
    }

    /// What a call gives away as a whole.
    fn learn_from_call(&mut self, body: &Body) {
        if let Body::Tool(call) = body {
            replaced::learn(&mut self.known, &call.action);
            call.result.iter().for_each(|it| printed::learn(&mut self.known, &call.action, &it.content.text));
        }
    }

    /// The same for one text, which may be the value of a named field.
    pub fn learn(&mut self, field: Option<&str>, text: &str) {
        if text.len() < rules::SHORTEST {
            return;
        }
        if field.is_some_and(|name| {
            text.len() <= known::MAX_VALUE_BYTES && assignment::is_secret_field(name, text)
        }) {
            self.known.learn(text, "secret");
        }
        if self.searched.is_repeat(text) {
            return;
        }
        for part in learning::parts(text) {
            let (uncoloured, printed) = Plain::views(&text[part]);
            for Plain { text, .. } in std::iter::once(uncoloured).chain(printed) {
                rules::find(&text).into_iter().for_each(|(range, kind)| self.known.learn(&text[range], kind));
            }
        }
    }

    pub fn event(&mut self, body: &mut Body) {
        self.learn_from_call(body);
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
        let found = self.find(text);
        self.replace(text, found);
    }

    /// Where the secrets are, in order. Those that overlap are one, under the name of the first and most specific.
    pub fn find(&mut self, text: &str) -> Vec<Find> {
        self.find_with(text, rules::find, rules::find_formats)
    }

    /// Removes only the secrets that were found before, for a text that was redacted earlier than they were.
    pub fn repeats(&mut self, text: &mut String) {
        if !self.known.is_empty() {
            let found = self.find_with(text, |_| Vec::new(), |_| Vec::new());
            self.replace(text, found);
        }
    }

    /// A colour code may also be all that parts a key from the word before it, hence `find_coloured`.
    fn find_with(
        &mut self,
        text: &str,
        find: fn(&str) -> Vec<Find>,
        find_coloured: fn(&str) -> Vec<Find>,
    ) -> Vec<Find> {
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
        found.sort_by_key(|(range, _)| range.start);
        found.dedup_by(|(next, _), (first, _)| {
            let overlaps = next.start < first.end;
            first.end = if overlaps { first.end.max(next.end) } else { first.end };
            overlaps
        });
        found
    }

    fn replace(&mut self, text: &mut String, found: Vec<Find>) {
        if found.is_empty() {
            return;
        }
        let (mut clean, mut done) = (String::with_capacity(text.len()), 0);
        for (range, kind) in found {
            self.seen.insert(hash(&*printable(&text[range.clone()])));
            clean.extend([&text[done..range.start], MARKER, kind, "]"]);
            done = range.end;
        }
        clean.push_str(&text[done..]);
        *text = clean;
    }
}
