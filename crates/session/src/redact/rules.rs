//! Runs the rules. A rule is compiled only once one of its keywords has been seen.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::keywords::Keywords;
use super::rule::{Match, Rule, starts_word};
use super::{Find, commands, extent, formats, named, positions, providers, structures};

/// How much of an unquoted value decides whether it is a secret. Without a limit, one long word of
/// many assignments would take quadratic time.
const JUDGED_BYTES: usize = 256;
/// No rule finds anything in a shorter text, and no shorter secret is remembered.
pub(super) const SHORTEST: usize = 8;

/// Every secret in `text`. Ranges may overlap. The more specific rules come first, so that they give
/// the name where two rules find the same secret.
pub(super) fn find(text: &str) -> Vec<Find> {
    if text.len() < SHORTEST {
        return Vec::new();
    }
    let seen = Seen::in_text(text);
    let mut found = formats_among(text, &seen);
    seen.run(Set::Positions, text, &mut found);
    commands::find(text, &seen.programs, &mut found);
    if !seen.names.is_empty() {
        seen.run(Set::Named, text, &mut found);
    }
    if seen.has_name_word {
        structures::in_columns(text, &mut found);
        structures::in_manifests(text, &mut found);
    }
    seen.run(Set::Loose, text, &mut found);
    if seen.has_name_word && structures::has_long_mixed_word(text) {
        seen.run(Set::Nearby, text, &mut found);
    }
    found
}

/// The secrets that are known by their format alone.
pub(super) fn find_formats(text: &str) -> Vec<Find> {
    formats_among(text, &Seen::in_text(text))
}

fn formats_among(text: &str, seen: &Seen) -> Vec<Find> {
    let mut found = Vec::new();
    providers::find(text, &mut found);
    seen.run(Set::Formats, text, &mut found);
    if structures::long_words(text, formats::LONG_WORD).any(|word| text[word.end..].starts_with('.')) {
        seen.run(Set::Unmarked, text, &mut found);
    }
    found
}

/// An index of [`SETS`].
#[derive(Clone, Copy)]
enum Set {
    Formats,
    Unmarked,
    Positions,
    Named,
    Loose,
    Nearby,
}

const SETS: [&[Rule]; 6] = [
    formats::RULES,
    formats::UNMARKED_RULES,
    positions::RULES,
    named::RULES,
    named::LOOSE_RULES,
    named::NEARBY_RULES,
];
const LARGEST_SET: usize = 32;

/// What a keyword is a sign of.
enum Sign {
    Rule { set: usize, index: usize },
    Program,
    Name,
}

/// What the keywords in a text call for.
#[derive(Default)]
struct Seen {
    rules: [[bool; LARGEST_SET]; SETS.len()],
    programs: Vec<(usize, &'static str)>,
    has_name_word: bool,
    names: Vec<Range<usize>>,
}

impl Seen {
    fn in_text(text: &str) -> Self {
        static KEYWORDS: LazyLock<Keywords<Sign>> = LazyLock::new(|| {
            let rules = SETS.iter().enumerate().flat_map(|(set, rules)| {
                rules.iter().enumerate().flat_map(move |(index, rule)| {
                    rule.keywords.iter().map(move |word| (*word, Sign::Rule { set, index }))
                })
            });
            let programs = commands::keywords().map(|word| (word, Sign::Program));
            Keywords::new(rules.chain(programs).chain(named::WORDS.iter().map(|word| (*word, Sign::Name))))
        });
        let (mut seen, mut name_words) = (Self::default(), Vec::new());
        for (start, word, sign) in KEYWORDS.find(text) {
            match *sign {
                Sign::Rule { set, index } => seen.rules[set][index] = true,
                Sign::Program => seen.programs.push((start, word)),
                Sign::Name => name_words.push((start, word)),
            }
        }
        Self { has_name_word: !name_words.is_empty(), names: named::names_at(text, &name_words), ..seen }
    }

    fn run(&self, set: Set, text: &str, found: &mut Vec<Find>) {
        static COMPILED: [[OnceLock<Regex>; LARGEST_SET]; SETS.len()] =
            [const { [const { OnceLock::new() }; _] }; _];
        let set = set as usize;
        let is_called_for =
            |(index, rule): &(usize, &Rule)| self.rules[set][*index] || rule.keywords.is_empty();
        for (index, rule) in SETS[set].iter().enumerate().filter(is_called_for) {
            rule.find(COMPILED[set][index].get_or_init(|| compile(rule.pattern)), text, &self.names, found);
        }
    }
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and a test compiles each one")]
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

impl Rule {
    fn find(&self, regex: &Regex, text: &str, names: &[Range<usize>], found: &mut Vec<Find>) {
        let matched = |captures, name| Match { text, captures, name, secret: 0..0, find };
        let (bytes, mut names, mut from) = (text.as_bytes(), names.iter(), 0);
        let mut next = |from: usize| {
            if !self.pattern.starts_with('^') {
                return Some(matched(regex.captures_at(bytes, from)?, None));
            }
            let (name, rest) = names
                .by_ref()
                .map(|name| (name, &bytes[name.end..]))
                .find(|(name, rest)| name.end > from && regex.is_match(rest))?;
            Some(matched(regex.captures(rest)?, Some(name.clone())))
        };
        while let Some(mut candidate) = next(from) {
            let whole = candidate.captures.get_match().range();
            let [name, delimited, quote, bare, block] =
                ["name", "v", "quote", "bare", "block"].map(|group| candidate.range(group));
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
            candidate.secret = value(JUDGED_BYTES);
            let stands_alone =
                part.is_some() || self.kind == "private-key" || starts_word(text, candidate.secret.start);
            let is_marker = candidate.secret().starts_with(super::MARKER)
                || text[..candidate.secret.start].ends_with(super::MARKER);
            let mark = quote.as_ref().map(|quote| &text[quote.clone()]);
            let longer = (quote.is_some() || bare.is_some())
                .then(|| extent::with_inner_signs(text, &candidate.secret, mark))
                .flatten();
            let is_secret = stands_alone && !is_marker && (self.accept)(&candidate);
            // Either may be the real value, so both are judged.
            if let Some(longer) = longer.filter(|_| !is_marker) {
                candidate.secret = longer;
                found.extend((self.accept)(&candidate).then(|| (candidate.secret.clone(), self.kind)));
            }
            if is_secret {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_needs_some_text() {
        assert!(SETS.iter().all(|rules| rules.len() <= LARGEST_SET));
        for rule in SETS.into_iter().flatten() {
            assert!(!compile(rule.pattern).is_match(b""), "{}", rule.pattern);
            assert!(rule.keywords.iter().all(|keyword| *keyword == keyword.to_lowercase()));
        }
    }
}
