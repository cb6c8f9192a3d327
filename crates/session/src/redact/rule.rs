//! What a rule is, and what it is told of a match.

use std::ops::Range;

use regex::bytes::Captures;

use super::{Find, values};

/// How far around a match its neighbours are looked at. Without a limit, one long line of many
/// matches would take quadratic time.
const NEAR_BYTES: usize = 400;

/// The secret is the group `v` of the pattern, or the string that the group `quote` opens, or the
/// unquoted value that starts at the group `bare`,
/// or the YAML block that starts at the group `block`, or else the whole match.
pub(super) struct Rule {
    pub kind: &'static str,
    /// In lower case. Every match holds one of them, if there are any.
    pub keywords: &'static [&'static str],
    /// One that starts with `^` is tried only right after each name of a secret, which is its group `name`.
    pub pattern: &'static str,
    /// A further test of the match.
    pub accept: fn(&Match<'_>) -> bool,
}

pub(super) struct Match<'a> {
    pub text: &'a str,
    pub captures: Captures<'a>,
    /// The name that a pattern with `^` was tried after. The places of the captures count from its end.
    pub name: Option<Range<usize>>,
    pub secret: Range<usize>,
    /// Runs every rule, for a secret that is encoded inside the match.
    pub find: fn(&str) -> Vec<Find>,
}

impl<'a> Match<'a> {
    pub fn range(&self, group: &str) -> Option<Range<usize>> {
        if group == "name" && self.name.is_some() {
            return self.name.clone();
        }
        let offset = self.name.as_ref().map_or(0, |name| name.end);
        self.captures.name(group).map(|group| offset + group.start()..offset + group.end())
    }

    pub fn secret(&self) -> &str {
        &self.text[self.secret.clone()]
    }

    /// The text that follows the secret, as far as it is near.
    pub fn after(&self) -> &str {
        &self.text[self.secret.end..self.text.floor_char_boundary(self.secret.end + NEAR_BYTES)]
    }

    /// The text that leads up to a group, as far as it is near.
    pub fn before(&self, name: &str) -> &str {
        let end = self.range(name).map_or(0, |group| group.start);
        self.text.get(self.text.ceil_char_boundary(end.saturating_sub(NEAR_BYTES))..end).unwrap_or_default()
    }

    pub fn group(&self, name: &str) -> &str {
        self.range(name).and_then(|group| self.text.get(group)).unwrap_or_default()
    }
}

pub(super) const fn token(
    kind: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Rule {
    Rule { kind, keywords, pattern, accept: |found| values::is_generated(found.secret()) }
}

pub(super) const fn password(
    kind: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Rule {
    Rule { kind, keywords, pattern, accept: |found| !values::is_placeholder(found.secret()) }
}

/// Whether a token may start here: not inside a word, though maybe after an escape like `\n`.
pub(super) fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b';' | b'0'..=b'9', b'm'] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
        [] => true,
    }
}
