//! Runs the rules. A rule is compiled only once one of its keywords has been seen.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Captures, Regex, RegexBuilder};

use super::{Find, extent, formats, named, positions, values};

/// The secret is the group `v` of the pattern, or the unquoted value that starts at the group `bare`,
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

    /// The rest of the text.
    pub fn after(&self) -> &str {
        &self.text[self.secret.end..]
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

/// Every secret in `text`. Ranges may overlap. The more specific rules come first, so that they give
/// the name where two rules find the same secret.
pub(super) fn find(text: &str) -> Vec<Find> {
    static POSITIONS: [OnceLock<Regex>; positions::RULES.len()] = [const { OnceLock::new() }; _];
    static NAMED: [OnceLock<Regex>; named::RULES.len()] = [const { OnceLock::new() }; _];
    const SHORTEST: usize = 8;

    if text.len() < SHORTEST {
        return Vec::new();
    }
    let keywords = keywords_in(text);
    let mut found = run(formats::RULES, &FORMATS, text, &keywords);
    found.extend(run(positions::RULES, &POSITIONS, text, &keywords));
    if named::WORDS.iter().any(|word| keywords.contains(word)) {
        found.extend(run(named::RULES, &NAMED, text, &keywords));
    }
    found
}

/// The secrets that are known by their format alone.
pub(super) fn find_formats(text: &str) -> Vec<Find> {
    run(formats::RULES, &FORMATS, text, &keywords_in(text))
}

static FORMATS: [OnceLock<Regex>; formats::RULES.len()] = [const { OnceLock::new() }; _];

/// One pass for them all, since there are about a hundred.
fn keywords_in(text: &str) -> Vec<&'static str> {
    static KEYWORDS: LazyLock<(Vec<&str>, Option<AhoCorasick>)> = LazyLock::new(|| {
        let rules = [formats::RULES, positions::RULES, named::RULES].into_iter().flatten();
        let mut all: Vec<&str> =
            rules.flat_map(|rule| rule.keywords).chain(named::WORDS.iter()).copied().collect();
        all.sort_unstable();
        all.dedup();
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(&all)
            .ok();
        (all, finder)
    });
    let (all, Some(finder)) = &*KEYWORDS else { return KEYWORDS.0.clone() };
    let mut found = Vec::new();
    for keyword in finder.find_overlapping_iter(text).map(|each| all[each.pattern()]) {
        if !found.contains(&keyword) {
            found.push(keyword);
        }
    }
    found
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
            let [name, delimited, bare, block] =
                ["name", "v", "bare", "block"].map(|group| captures.name(group).map(|group| group.range()));
            let value = |limit| match (&delimited, &bare, &block) {
                (Some(range), ..) => {
                    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
                }
                (_, Some(first), _) => extent::bare(text, first.start, limit),
                (.., Some(first)) => extent::block(text, first.start, limit),
                _ => text.floor_char_boundary(whole.start)..text.ceil_char_boundary(whole.end),
            };
            let part = delimited.as_ref().or(bare.as_ref()).or(block.as_ref());
            let candidate = Match { text, captures, secret: value(JUDGED_BYTES) };
            let stands_alone =
                part.is_some() || self.kind == "private-key" || starts_word(text, candidate.secret.start);
            if stands_alone && !candidate.secret().starts_with(super::MARKER) && (self.accept)(&candidate) {
                let secret = value(text.len());
                from = secret.end;
                found.push((secret, self.kind));
            } else {
                // What is not a secret may still hold one, as `url=…?token=…` does.
                from = name.map(|name| name.end).or(part.map(|part| part.start)).unwrap_or(whole.end);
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
        for rule in [formats::RULES, positions::RULES, named::RULES].into_iter().flatten() {
            assert!(!compile(rule.pattern).is_match(b""), "{}", rule.pattern);
            assert!(rule.keywords.iter().all(|keyword| *keyword == keyword.to_lowercase()));
        }
    }
}
