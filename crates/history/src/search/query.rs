//! What the user typed, and where a text matches it. Every text is a valid query.

use std::ops::{Range, RangeInclusive};

use regex::{Regex, RegexBuilder};

use super::words::{self, Term};
use crate::Error;

/// One bit for each needle of a query.
pub(crate) type Needles = u64;
/// The words of a query after this many are ignored.
pub const MAX_WORDS: usize = Needles::BITS as usize;
/// How many places in one text are kept for each needle, to choose a snippet from.
const PLACES_KEPT: usize = 32;
const QUOTES: [char; 3] = ['"', '“', '”'];
const APOSTROPHES: [char; 2] = ['\'', '’'];
/// What ends a clause, and so is not part of its last word.
const STOPS: [char; 10] = ['.', ',', '?', '!', ':', ';', '。', '，', '？', '！'];

#[derive(Clone, Debug)]
pub struct Query(Pattern);

#[derive(Clone, Debug)]
enum Pattern {
    Words { needles: Vec<Needle>, in_order: Needle, is_cut: bool },
    Regex(Regex),
}

/// A word or a quoted phrase.
#[derive(Clone, Debug, PartialEq)]
struct Needle {
    /// Folded. Any white space may stand between them, or none before one that starts with an
    /// apostrophe, which stands for a curly one too.
    words: Vec<String>,
    /// It must end where a word or a part of a name ends.
    is_quoted: bool,
}

/// How a text matches.
#[derive(Debug, Default)]
pub(crate) struct QueryMatch {
    pub needles: Needles,
    /// Those that were found as whole words.
    pub whole: Needles,
    /// Where the whole query stands as it was typed.
    pub in_order: Option<usize>,
    /// Each with the bit of its needle, in the order of the text.
    pub places: Vec<(Range<usize>, Needles)>,
}

impl Query {
    /// Words and "quoted phrases", all of which a session must hold. `None` if `text` is blank.
    pub fn words(text: &str) -> Option<Self> {
        let typed = needles(text);
        let words = typed.iter().flat_map(|needle| needle.words.clone()).collect();
        let mut needles: Vec<Needle> = Vec::new();
        for needle in typed {
            if needles.len() <= MAX_WORDS && !needles.contains(&needle) {
                needles.push(needle);
            }
        }
        let is_cut = needles.len() > MAX_WORDS;
        needles.truncate(MAX_WORDS);
        let in_order = Needle { words, is_quoted: false };
        (!needles.is_empty()).then_some(Self(Pattern::Words { needles, in_order, is_cut }))
    }

    pub fn regex(pattern: &str) -> Result<Self, Error> {
        let regex = RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).crlf(true).build();
        regex.map(|regex| Self(Pattern::Regex(regex))).map_err(Error::Regex)
    }

    /// Whether it had more than [`MAX_WORDS`].
    pub fn is_cut(&self) -> bool {
        matches!(self.0, Pattern::Words { is_cut: true, .. })
    }

    pub(crate) fn all(&self) -> Needles {
        match &self.0 {
            Pattern::Words { needles, .. } => Needles::MAX >> (MAX_WORDS - needles.len()),
            Pattern::Regex(_) => 1,
        }
    }

    /// For each needle, what to look up. `None` if an index would not narrow the search.
    pub(crate) fn lookups(&self) -> Option<Vec<Vec<RangeInclusive<Term>>>> {
        let Pattern::Words { needles, .. } = &self.0 else { return None };
        let lookups: Vec<_> = needles.iter().map(|needle| words::lookups(&needle.words.join(" "))).collect();
        lookups.iter().any(|each| !each.is_empty()).then_some(lookups)
    }

    pub(crate) fn find(&self, text: &str) -> QueryMatch {
        let mut found = QueryMatch::default();
        match &self.0 {
            Pattern::Regex(regex) => {
                found.places =
                    regex.find_iter(text).take(PLACES_KEPT).map(|each| (each.range(), 1)).collect();
                found.in_order = found.places.first().map(|(range, _)| range.start);
                found.needles = found.in_order.is_some().into();
                found.whole = found.needles;
            }
            Pattern::Words { needles, in_order, .. } => {
                let folded = words::fold(text);
                for (index, needle) in needles.iter().enumerate() {
                    for range in needle.places(text, &folded).take(PLACES_KEPT) {
                        found.needles |= 1 << index;
                        found.whole |= Needles::from(!words::is_inside_word(text, range.end)) << index;
                        found.places.push((range, 1 << index));
                    }
                }
                let phrase = (found.needles == self.all()).then(|| in_order.places(text, &folded).next());
                if let Some(range) = phrase.flatten() {
                    found.in_order = Some(range.start);
                    found.places.push((range, self.all()));
                }
                found.places.sort_by_key(|(range, _)| range.start);
            }
        }
        found
    }
}

impl Needle {
    fn new(text: &str, is_quoted: bool) -> Option<Self> {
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

    fn places<'a>(&'a self, text: &'a str, folded: &'a str) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        let finder = memchr::memmem::Finder::new(self.words[0].as_bytes());
        // A place that is passed over may overlap the next one.
        let starts = std::iter::from_fn(move || {
            let start = from + finder.find(folded.as_bytes().get(from..)?)?;
            from = start + 1;
            Some(start)
        });
        starts.filter(|start| words::is_boundary(text, *start)).filter_map(|start| {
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
}

/// A quote opens a phrase only at the start of a word, and only if it is closed.
fn needles(text: &str) -> Vec<Needle> {
    let mut needles = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let phrase = rest.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES));
        let (part, after) = phrase.or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        needles.extend(Needle::new(if phrase.is_some() { part } else { bare(part) }, phrase.is_some()));
        rest = after.trim_start();
    }
    if needles.is_empty() { Needle::new(text, false).into_iter().collect() } else { needles }
}

/// A word without the punctuation of the sentence around it.
fn bare(word: &str) -> &str {
    if word.len() > 1 && !word.contains(char::is_alphanumeric) {
        return word;
    }
    let word = word.trim_start_matches(QUOTES).trim_end_matches(STOPS).trim_matches('`');
    // `total()` is how people write of a function, whatever its arguments.
    let word = word.strip_suffix("()").filter(|name| !name.is_empty()).unwrap_or(word);
    let inside = [('\'', '\''), ('(', ')')].map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
    inside.into_iter().flatten().next().unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(query: &str, text: &str) -> bool {
        let query = Query::words(query).unwrap();
        query.find(text).needles == query.all()
    }

    #[test]
    fn words_match_at_the_start_of_a_word_or_part() {
        for (query, text) in [
            ("round", "Rounding is off"),
            ("ocelot", "flushOcelotBuffer"),
            ("FLUSHOCELOTBUFFER", "flushOcelotBuffer"),
            ("JavaScript", "javascript"),
            ("cart.rs", "src/shop/cart.rs:7"),
            ("drift why?", "why does it drift"),
            ("`sum_total`", "fn sum_total()"),
            ("灯塔", "请解释灯塔校验"),
            ("ÉCOLE", "une école"),
            ("doesn't", "it doesn’t"),
            ("doesn’t", "it doesn't"),
            ("total()", "total(cart)"),
        ] {
            assert!(matches(query, text), "{query} in {text}");
        }
        for (query, text) in
            [("round", "background"), ("c++", "c code"), ("cart.rs", "cart rs"), ("灯塔", "灯。塔")]
        {
            assert!(!matches(query, text), "{query} in {text}");
        }
    }

    #[test]
    fn a_phrase_keeps_its_order_and_its_end() {
        assert!(matches("\"connection closed\"", "Connection\n   closed."));
        assert!(matches("\"a a b\"", "a a a b"));
        assert!(!matches("\"connection closed\"", "closed connection"));
        assert!(!matches("\"test\"", "testing"));
    }

    #[test]
    fn punctuation_is_text() {
        for query in
            ["\"", "\"\"", "\"open", "a\"b", "(", "*", "NOT", "-x", "a:b", "\\", "?", "%", "::", "f(\"x\")"]
        {
            assert!(matches(query, &format!("before {query} after")), "{query}");
        }
        assert!(Query::words(" \n").is_none());
    }
}
