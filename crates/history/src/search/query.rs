//! What a session must hold, and where a text matches it.

use std::ops::Range;

use baton_session::Body;
use regex::{Regex, RegexBuilder};

use super::needle::Needle;
use super::words::{self, Probe};
use super::{Field, literals, syntax};
use crate::Error;

/// One bit for each needle of a query. Alternatives share theirs.
pub(crate) type Needles = u64;
/// Text that holds a needle passes every probe of one list.
pub(crate) type Lookup = Vec<Vec<Probe>>;
/// The words of a query after this many are ignored.
pub const MAX_WORDS: usize = Needles::BITS as usize;
/// How many places in one text are kept for each needle, to choose a snippet from.
const PLACES_KEPT: usize = 32;

#[derive(Clone, Debug)]
pub struct Query {
    pattern: Pattern,
    /// A session that matches this is left out.
    excluded: Option<Box<Query>>,
    /// How many of the needles a session may lack.
    may_lack: u32,
    is_cut: bool,
    has_ignored_or: bool,
}

#[derive(Clone, Debug)]
enum Pattern {
    /// Each needle comes with its alternatives.
    Words {
        needles: Vec<Vec<Needle>>,
        in_order: Needle,
    },
    Regex(Regex),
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
    /// Words and "quoted phrases", all of which a session must hold, with `OR` and `not:`. `None` if `text` is blank.
    pub fn words(text: &str) -> Option<Self> {
        let syntax::TypedQuery { wanted, excluded, has_ignored_or } = syntax::parse(text);
        Some(Self { has_ignored_or, ..Self::of_needles(wanted)?.excluding_needles(excluded) })
    }

    /// Any one of the first [`MAX_WORDS`] of these phrases, apart from those that the index cannot look up.
    pub(crate) fn any_of<'a>(phrases: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let is_indexed = |needle: &Needle| needle.lookups().all(|probes| !probes.is_empty());
        let needles = phrases.into_iter().filter_map(|phrase| Needle::new(phrase, false));
        let needles: Vec<Needle> = needles.filter(is_indexed).take(MAX_WORDS).collect();
        Self::of_needles(Some(needles).filter(|it| !it.is_empty()).into_iter().collect())
    }

    pub fn regex(pattern: &str) -> Result<Self, Error> {
        let regex = RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).crlf(true).build();
        regex.map(|regex| Self::new(Pattern::Regex(regex), false)).map_err(Error::Regex)
    }

    fn new(pattern: Pattern, is_cut: bool) -> Self {
        Self { pattern, excluded: None, may_lack: 0, is_cut, has_ignored_or: false }
    }

    fn of_needles(typed: Vec<Vec<Needle>>) -> Option<Self> {
        let words = typed.iter().flat_map(|alternatives| alternatives[0].words.clone()).collect();
        let (mut needles, mut room, mut is_cut) = (Vec::new(), MAX_WORDS, false);
        for mut alternatives in typed {
            if !needles.contains(&alternatives) {
                is_cut |= alternatives.len() > room;
                alternatives.truncate(room);
                room -= alternatives.len();
                needles.extend(Some(alternatives).filter(|kept| !kept.is_empty()));
            }
        }
        let in_order = Needle { words, is_quoted: false };
        (!needles.is_empty()).then(|| Self::new(Pattern::Words { needles, in_order }, is_cut))
    }

    fn excluding_needles(self, needles: Vec<Needle>) -> Self {
        let excluded = Some(needles).filter(|it| !it.is_empty()).and_then(|it| Self::of_needles(vec![it]));
        Self { excluded: excluded.map(Box::new), ..self }
    }

    /// Whether it had more than [`MAX_WORDS`].
    pub fn is_cut(&self) -> bool {
        self.is_cut || self.excluded().is_some_and(Self::is_cut)
    }

    /// Of the parts that were typed and are not searched for.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let cut = self.is_cut().then(|| format!("only the first {MAX_WORDS} words were searched for"));
        let or = "an `OR` beside `not:` was ignored; each `not:` leaves out every session that has its word";
        cut.into_iter().chain(self.has_ignored_or.then(|| or.to_owned()))
    }

    /// Whether the texts of one event, taken together, meet it.
    pub fn is_met_by(&self, body: &Body) -> bool {
        let texts = Vec::from_iter(Field::named(body.kind().name()).map(|field| field.text(body)));
        let needles = |query: &Self| texts.iter().fold(0, |all, text| all | query.find(text).needles);
        self.is_met(needles(self)) && self.excluded().is_none_or(|excluded| needles(excluded) == 0)
    }

    pub(crate) fn is_regex(&self) -> bool {
        matches!(self.pattern, Pattern::Regex(_))
    }

    pub(crate) fn excluded(&self) -> Option<&Self> {
        self.excluded.as_deref()
    }

    pub(crate) fn excluding_nothing(&self) -> Self {
        Self { excluded: None, ..self.clone() }
    }

    pub(crate) fn all(&self) -> Needles {
        match &self.pattern {
            Pattern::Words { needles, .. } => Needles::MAX >> (MAX_WORDS - needles.len()),
            Pattern::Regex(_) => 1,
        }
    }

    /// Whether a session with these needles has enough of them.
    pub(crate) fn is_met(&self, needles: Needles) -> bool {
        (self.all() & !needles).count_ones() <= self.may_lack
    }

    /// For each needle. A regular expression is one needle.
    pub(crate) fn lookups(&self) -> Vec<Lookup> {
        match &self.pattern {
            Pattern::Words { needles, .. } => {
                needles.iter().map(|choices| choices.iter().flat_map(Needle::lookups).collect()).collect()
            }
            Pattern::Regex(regex) => vec![literals::lookup(regex.as_str())],
        }
    }

    pub(crate) fn can_use_index(&self) -> bool {
        self.lookups().iter().any(|lookup| lookup.iter().all(|probes| !probes.is_empty()))
    }

    pub(crate) fn plain_words(&self) -> impl Iterator<Item = &str> {
        self.needles().iter().flatten().filter_map(Needle::plain_word)
    }

    /// With any of the `others` in the place of each plain word. They are never none.
    pub(crate) fn with_other_words(&self, others: impl Fn(&str) -> Vec<String>) -> Self {
        let replace = |needle: &Needle| match needle.plain_word() {
            Some(word) => others(word).iter().filter_map(|other| Needle::new(other, false)).collect(),
            None => vec![needle.clone()],
        };
        let needles =
            self.needles().iter().map(|alternatives| alternatives.iter().flat_map(replace).collect());
        let replaced = Self::of_needles(needles.collect());
        Self { excluded: self.excluded.clone(), ..replaced.unwrap_or_else(|| self.clone()) }
    }

    pub(crate) fn has_alternatives(&self) -> bool {
        self.needles().iter().any(|alternatives| alternatives.len() > 1)
    }

    pub(crate) fn lacking(&self, may_lack: u32) -> Self {
        Self { may_lack, ..self.clone() }
    }

    /// The wanted words, as they could be typed.
    pub(crate) fn wanted_text(&self) -> String {
        let or = format!(" {} ", syntax::OR);
        let text =
            |alternatives: &Vec<Needle>| Vec::from_iter(alternatives.iter().map(Needle::to_string)).join(&or);
        Vec::from_iter(self.needles().iter().map(text)).join(" ")
    }

    fn needles(&self) -> &[Vec<Needle>] {
        match &self.pattern {
            Pattern::Words { needles, .. } => needles,
            Pattern::Regex(_) => &[],
        }
    }

    pub(crate) fn find(&self, text: &str) -> QueryMatch {
        let mut found = QueryMatch::default();
        match &self.pattern {
            Pattern::Regex(regex) => {
                found.places =
                    regex.find_iter(text).take(PLACES_KEPT).map(|each| (each.range(), 1)).collect();
                found.in_order = found.places.first().map(|(range, _)| range.start);
                found.needles = found.in_order.is_some().into();
                found.whole = found.needles;
            }
            Pattern::Words { needles, in_order } => {
                let folded = words::fold(text);
                let numbered = needles.iter().enumerate();
                for (index, needle) in numbered.flat_map(|(index, all)| all.iter().map(move |it| (index, it)))
                {
                    for range in needle.places(text, &folded).take(PLACES_KEPT) {
                        found.needles |= 1 << index;
                        found.whole |= Needles::from(needle.is_whole_at(text, &range)) << index;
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
    fn or_joins_its_neighbours_and_is_otherwise_a_word() {
        assert!(matches("kiln OR \"big oven\" hot", "a hot big oven"));
        assert!(!matches("kiln OR oven hot", "a kiln"));
        assert!(!matches("kiln or oven", "a kiln") && !matches("kiln \"OR\" oven", "a kiln"));
        assert!(matches("OR kiln OR", "kiln or") && !matches("kiln OR", "a kiln"));
    }

    #[test]
    fn a_hash_matches_its_shorter_and_longer_forms() {
        let full = "9fceb02d0ae598e95dc970b74767f19372d61af8";
        for len in [7, 8, 12, 39] {
            assert!(matches(full, &format!("[main {}] Fix", &full[..len])) && matches(&full[..len], full));
        }
        assert!(!matches(full, "9fceb0") && !matches(full, "9fceb02e") && !matches("20260301", "2026030"));
    }

    #[test]
    fn punctuation_is_text() {
        for query in [
            "\"", "\"\"", "\"open", "a\"b", "(", "*", "NOT", "not:", "not:x", "-x", "a:b", "\\", "?", "%",
            "::", "f(\"x\")",
        ] {
            assert!(matches(query, &format!("before {query} after")), "{query}");
        }
        assert!(Query::words(" \n").is_none());
    }
}
