//! Runs the rules. A rule is compiled only once one of its keywords has been seen.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Captures, Regex, RegexBuilder};

use super::{Find, commands, extent, formats, named, positions, providers, structures, values};

/// The secret is the group `v` of the pattern, or the string that the group `quote` opens, or the
/// unquoted value that starts at the group `bare`,
/// or the YAML block that starts at the group `block`, or else the whole match.
pub(super) struct Rule {
    pub kind: &'static str,
    /// In lower case. Every match holds one of them.
    pub keywords: &'static [&'static str],
    pub pattern: &'static str,
    /// A further test of the match.
    pub accept: fn(&Match<'_>) -> bool,
}

pub(super) struct Match<'a> {
    text: &'a str,
    captures: Captures<'a>,
    secret: Range<usize>,
}

impl Match<'_> {
    pub fn secret(&self) -> &str {
        &self.text[self.secret.clone()]
    }

    /// The text that follows the secret, as far as it is near.
    pub fn after(&self) -> &str {
        &self.text[self.secret.end..self.text.floor_char_boundary(self.secret.end + NEAR_BYTES)]
    }

    /// The text that leads up to a group, as far as it is near.
    pub fn before(&self, name: &str) -> &str {
        let end = self.captures.name(name).map_or(0, |group| group.start());
        self.text.get(self.text.ceil_char_boundary(end.saturating_sub(NEAR_BYTES))..end).unwrap_or_default()
    }

    pub fn group(&self, name: &str) -> &str {
        self.captures.name(name).and_then(|group| self.text.get(group.range())).unwrap_or_default()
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

/// How much of an unquoted value decides whether it is a secret. Without a limit, one long word of
/// many assignments would take quadratic time.
const JUDGED_BYTES: usize = 256;
/// How far around a match its neighbours are looked at, for the same reason.
const NEAR_BYTES: usize = 400;

/// Every secret in `text`. Ranges may overlap. The more specific rules come first, so that they give
/// the name where two rules find the same secret.
pub(super) fn find(text: &str) -> Vec<Find> {
    const SHORTEST: usize = 8;
    if text.len() < SHORTEST {
        return Vec::new();
    }
    let hits = keywords_in(text);
    let mut keywords: Vec<&str> = hits.iter().map(|(_, keyword)| *keyword).collect();
    keywords.sort_unstable();
    keywords.dedup();
    let mut found = formats_among(text, &keywords);
    found.extend(run(positions::RULES, &POSITIONS, text, &keywords));
    commands::find(text, &hits, &mut found);
    if named::WORDS.iter().any(|word| keywords.contains(word)) {
        found.extend(run(named::RULES, &NAMED, text, &keywords));
        structures::in_columns(text, &mut found);
        structures::in_manifests(text, &mut found);
    }
    found.extend(run(named::LOOSE_RULES, &LOOSE, text, &keywords));
    found
}

/// The secrets that are known by their format alone.
pub(super) fn find_formats(text: &str) -> Vec<Find> {
    formats_among(text, &keywords_in(text).into_iter().map(|(_, keyword)| keyword).collect::<Vec<_>>())
}

fn formats_among(text: &str, keywords: &[&str]) -> Vec<Find> {
    let mut found = Vec::new();
    providers::find(text, &mut found);
    found.extend(run(formats::RULES, &FORMATS, text, keywords));
    found
}

static FORMATS: [OnceLock<Regex>; formats::RULES.len()] = [const { OnceLock::new() }; _];
static POSITIONS: [OnceLock<Regex>; positions::RULES.len()] = [const { OnceLock::new() }; _];
static NAMED: [OnceLock<Regex>; named::RULES.len()] = [const { OnceLock::new() }; _];
static LOOSE: [OnceLock<Regex>; named::LOOSE_RULES.len()] = [const { OnceLock::new() }; _];

fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [formats::RULES, positions::RULES, named::RULES, named::LOOSE_RULES].into_iter().flatten()
}

/// Each with its place. One pass finds them all, since there are about two hundred.
fn keywords_in(text: &str) -> Vec<(usize, &'static str)> {
    static KEYWORDS: LazyLock<(Vec<&str>, Option<AhoCorasick>)> = LazyLock::new(|| {
        let mut all: Vec<&str> =
            all_rules().flat_map(|rule| rule.keywords).copied().chain(commands::keywords()).collect();
        all.sort_unstable();
        all.dedup();
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(&all)
            .ok();
        (all, finder)
    });
    let (all, Some(finder)) = &*KEYWORDS else {
        return KEYWORDS.0.iter().map(|keyword| (0, *keyword)).collect();
    };
    finder.find_overlapping_iter(text).map(|hit| (hit.start(), all[hit.pattern()])).collect()
}

fn run(rules: &[Rule], compiled: &[OnceLock<Regex>], text: &str, keywords: &[&str]) -> Vec<Find> {
    let mut found = Vec::new();
    for (rule, compiled) in rules.iter().zip(compiled) {
        if rule.keywords.iter().any(|keyword| keywords.contains(keyword)) {
            rule.find(compiled.get_or_init(|| compile(rule.pattern)), text, &mut found);
        }
    }
    found
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and a test compiles each one")]
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

impl Rule {
    fn find(&self, regex: &Regex, text: &str, found: &mut Vec<Find>) {
        let mut from = 0;
        while let Some(captures) = regex.captures_at(text.as_bytes(), from) {
            let whole = captures.get_match().range();
            let [name, delimited, quote, bare, block] = ["name", "v", "quote", "bare", "block"]
                .map(|group| captures.name(group).map(|group| group.range()));
            let value = |limit| match (&delimited, &quote, &bare, &block) {
                (Some(range), ..) => {
                    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
                }
                (_, Some(quote), ..) => extent::quoted(text, quote.clone(), limit),
                (_, _, Some(first), _) => extent::bare(text, first.start, limit),
                (.., Some(first)) => extent::block(text, first.start, limit),
                _ => text.floor_char_boundary(whole.start)..text.ceil_char_boundary(whole.end),
            };
            let part = delimited.as_ref().or(quote.as_ref()).or(bare.as_ref()).or(block.as_ref());
            let candidate = Match { text, captures, secret: value(JUDGED_BYTES) };
            let stands_alone =
                part.is_some() || self.kind == "private-key" || starts_word(text, candidate.secret.start);
            let is_marker = candidate.secret().starts_with(super::MARKER)
                || text[..candidate.secret.start].ends_with(super::MARKER);
            if stands_alone && !is_marker && (self.accept)(&candidate) {
                let secret = value(text.len());
                from = secret.end;
                found.push((secret, self.kind));
            } else {
                // What is not a secret may still hold one, as `url=…?token=…` does.
                from = name
                    .map(|name| name.end)
                    .or(part.map(|part| part.start))
                    .unwrap_or(whole.end)
                    .max(from + 1);
            }
        }
    }
}

/// Whether a token may start here: not inside a word, though maybe after an escape like `\n`.
pub(super) fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b';' | b'0'..=b'9', b'm'] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
        [] => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_needs_some_text() {
        for rule in all_rules() {
            assert!(!compile(rule.pattern).is_match(b""), "{}", rule.pattern);
            assert!(rule.keywords.iter().all(|keyword| *keyword == keyword.to_lowercase()));
        }
    }
}
