//! One word or quoted phrase of a query, and where a text holds it.

use std::fmt;
use std::ops::Range;

use super::words::{self, Probe};

const APOSTROPHES: [char; 2] = ['\'', '’'];
const SHORT_HASH: usize = 7;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Needle {
    /// Folded. Any white space may stand between them, or none before one that starts with an
    /// apostrophe, which stands for a curly one too.
    pub words: Vec<String>,
    /// It must end where a word or a part of a name ends.
    pub is_quoted: bool,
}

impl Needle {
    pub fn new(text: &str, is_quoted: bool) -> Option<Self> {
        let mut text = words::fold(text);
        let inside_words = text.match_indices(APOSTROPHES).filter(|(at, sign)| {
            text[..*at].ends_with(char::is_alphanumeric)
                && text[at + sign.len()..].starts_with(char::is_alphanumeric)
        });
        for (at, len) in inside_words.map(|(at, sign)| (at, sign.len())).rev().collect::<Vec<_>>() {
            text.replace_range(at..at + len, " '");
        }
        let words: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
        (!words.is_empty()).then_some(Self { words, is_quoted })
    }

    pub fn places<'a>(&'a self, text: &'a str, folded: &'a str) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        let finder = memchr::memmem::Finder::new(self.short_hash().unwrap_or(&self.words[0]).as_bytes());
        // A place that is passed over may overlap the next one.
        let starts = std::iter::from_fn(move || {
            let start = from + finder.find(folded.as_bytes().get(from..)?)?;
            from = start + 1;
            Some(start)
        });
        starts.filter(|start| words::is_boundary(text, *start)).filter_map(|start| {
            if self.short_hash().is_some() {
                let mut runs = folded[start..].split(|c: char| !c.is_ascii_alphanumeric());
                let (hash, found) = (&self.words[0], runs.next()?);
                let len = hash.len().min(found.len());
                return (hash[..len] == found[..len]).then_some(start..start + len);
            }
            let after_word = |rest: &'a str, word: &String| match word.strip_prefix('\'') {
                Some(ending) => rest.trim_start().strip_prefix(APOSTROPHES)?.strip_prefix(ending),
                None => {
                    Some(rest.trim_start()).filter(|trimmed| trimmed.len() < rest.len())?.strip_prefix(word)
                }
            };
            let rest = self.words[1..].iter().try_fold(&folded[start + self.words[0].len()..], after_word)?;
            let end = folded.len() - rest.len();
            (!self.is_quoted || words::is_boundary(text, end)).then_some(start..end)
        })
    }

    /// Whether the match at `range` of `text` holds all of it, and ends where a word does.
    pub fn is_whole_at(&self, text: &str, range: &Range<usize>) -> bool {
        range.len() >= self.words[0].len() && !words::is_inside_word(text, range.end)
    }

    /// Text that it matches passes every probe of one list.
    pub fn lookups(&self) -> impl Iterator<Item = Vec<Probe>> {
        [words::lookups(&self.words.join(" "))].into_iter().chain(self.short_hash().map(words::lookups))
    }

    /// Its text, if that is one word or name, for which another may be tried.
    pub fn plain_word(&self) -> Option<&str> {
        self.only_word()
            .filter(|it| it.starts_with(char::is_alphabetic) && it.chars().all(char::is_alphanumeric))
    }

    /// The shortest form in which git prints it, if it looks like the hash of a commit.
    fn short_hash(&self) -> Option<&str> {
        let is_hash = |word: &&str| {
            word.len() > SHORT_HASH
                && word.bytes().all(|byte| byte.is_ascii_hexdigit())
                && word.bytes().any(|byte| byte.is_ascii_digit())
                && word.bytes().any(|byte| byte.is_ascii_alphabetic())
        };
        self.only_word().filter(is_hash).map(|hash| &hash[..SHORT_HASH])
    }

    fn only_word(&self) -> Option<&str> {
        (self.words.len() == 1 && !self.is_quoted).then(|| self.words[0].as_str())
    }
}

impl fmt::Display for Needle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.is_quoted { "\"" } else { "" };
        write!(f, "{quote}{}{quote}", self.words.join(" ").replace(" '", "'"))
    }
}
