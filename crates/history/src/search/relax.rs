//! Looser forms of a query that found nothing.

use std::collections::HashMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Query;
use super::words::TERM_BYTES;

/// The first that fits is taken off. A word matches by its start, so what is left finds the other endings.
const ENDINGS: [&str; 14] =
    ["ations", "ation", "ating", "ments", "ment", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"];
const MIN_STEM: usize = 4;
/// A word of at least this many letters may have one slip, and from twice as many two.
const LETTERS_PER_SLIP: usize = 4;
const MAX_SLIPS: usize = 2;
/// A word of fewer bytes is inside too many others by chance.
const MIN_INSIDE: usize = 5;
const SPELLINGS_TRIED: usize = 3;
/// A word that the history has is taken for a typo only beside one that is this many times as common.
const COMMONER: usize = 10;

/// What was searched for in the place of the query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RelaxedQuery {
    /// The words that were searched for.
    pub query: String,
    /// How many of its words a session may lack.
    pub may_lack: u32,
}

impl fmt::Display for RelaxedQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let but = if self.may_lack > 0 { format!(" all but {} of", self.may_lack) } else { String::new() };
        write!(f, "these sessions have words starting with{but}: {}", self.query)
    }
}

/// Collects the terms of the index that are spelt nearly as the words of a query are.
#[derive(Default)]
pub(crate) struct Spellings(Vec<WordSpellings>);

struct WordSpellings {
    word: String,
    stem: String,
    max_slips: usize,
    /// How common the terms are that start with the stem.
    own_weight: usize,
    /// Each with its slips, and how common it is.
    near: HashMap<String, (usize, usize)>,
}

impl WordSpellings {
    /// `term` with its slips, if it has few enough. In a name a term runs on into the next parts, so a long word is also
    /// compared with its start. A short one would be near the start of too many.
    fn spelling_in<'a>(&self, term: &'a str) -> Option<(usize, &'a str)> {
        let word = &self.word[..self.word.floor_char_boundary(TERM_BYTES)];
        // Each letter that the term lacks takes a slip, and counting those is far quicker.
        if word.chars().filter(|letter| !term.contains(*letter)).nth(self.max_slips).is_some() {
            return None;
        }
        let may_run_on = self.max_slips == MAX_SLIPS && term.as_bytes().first() == word.as_bytes().first();
        let lengths = word.len().saturating_sub(self.max_slips)..=word.len() + self.max_slips;
        let starts =
            lengths.rev().filter(|len| may_run_on || *len == term.len()).filter_map(|len| term.get(..len));
        let spellings = starts.filter(|start| start.chars().all(char::is_alphabetic));
        let nearest =
            spellings.map(|it| (strsim::osa_distance(it, word), it)).min_by_key(|(slips, _)| *slips);
        nearest.filter(|(slips, _)| *slips <= self.max_slips)
    }

    /// The word with the letters before it in `term`. Nothing shows where `S3Client` starts in `AWSS3Client`.
    fn run_together_in(&self, term: &str) -> Option<String> {
        let opening = self.word.as_bytes().get(..MIN_INSIDE)?;
        let start = term.as_bytes().windows(MIN_INSIDE).position(|there| there == opening)?;
        let (before, rest) = term.split_at_checked(start).filter(|_| start > 0)?;
        // A term has only the start of a long word, and that must be enough to tell.
        let is_cut_off = term.len() == TERM_BYTES && rest.len() > before.len() && self.word.starts_with(rest);
        let fits = rest.starts_with(&self.word) || is_cut_off;
        (fits && before.chars().all(char::is_alphabetic)).then(|| format!("{before}{}", self.word))
    }
}

impl Spellings {
    pub fn of(query: &Query) -> Self {
        let word = |word: &str| WordSpellings {
            word: word.to_owned(),
            stem: stem(word).to_owned(),
            max_slips: if has_digit(word) {
                0
            } else {
                (word.chars().count() / LETTERS_PER_SLIP).min(MAX_SLIPS)
            },
            own_weight: 0,
            near: HashMap::new(),
        };
        Self(query.plain_words().filter(|word| word.chars().count() >= LETTERS_PER_SLIP).map(word).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, term: &str, weight: usize) {
        for each in &mut self.0 {
            if term.starts_with(&each.stem) {
                each.own_weight += weight;
            } else if let Some(longer) = each.run_together_in(term) {
                each.near.entry(longer).or_insert((1, 0)).1 += weight;
            } else if let Some((slips, spelling)) = each.spelling_in(term) {
                each.near.entry(spelling.to_owned()).or_insert((slips, 0)).1 += weight;
            }
        }
    }

    fn instead_of(&self, word: &str) -> Vec<String> {
        let Some(known) = self.0.iter().find(|each| each.word == word) else {
            return vec![stem(word).to_owned()];
        };
        let mut near = Vec::from_iter(
            known.near.iter().filter(|(_, (_, weight))| *weight >= known.own_weight * COMMONER),
        );
        near.sort_by_key(|(term, (slips, weight))| (*slips, std::cmp::Reverse(*weight), *term));
        let fewest = near.first().map(|(_, (slips, _))| *slips);
        near.retain(|(_, (slips, _))| Some(*slips) == fewest);
        let own = (known.own_weight > 0 || near.is_empty()).then_some(&known.stem);
        own.into_iter().chain(near.iter().take(SPELLINGS_TRIED).map(|(term, _)| *term)).cloned().collect()
    }
}

/// The first answer to a looser `query`: with other endings, then with near spellings, and then with fewer and
/// fewer of the words, down to half of them.
pub(crate) fn first_answer<T>(
    query: &Query,
    spellings: impl FnOnce() -> Spellings,
    mut answer: impl FnMut(&Query) -> Option<T>,
) -> Option<(RelaxedQuery, T)> {
    let mut tried = vec![RelaxedQuery { query: query.wanted_text(), may_lack: 0 }];
    let mut attempt = |query: &Query, may_lack: u32| {
        let relaxed =
            Some(RelaxedQuery { query: query.wanted_text(), may_lack }).filter(|it| !tried.contains(it))?;
        tried.push(relaxed.clone());
        Some((relaxed, answer(&query.lacking(may_lack))?))
    };
    // With `OR`, a hit for one word would keep a typo in the other from being corrected.
    let stems =
        Some(query.with_other_words(|word| vec![stem(word).to_owned()])).filter(|it| !it.has_alternatives());
    stems.and_then(|stems| attempt(&stems, 0)).or_else(|| {
        let spellings = spellings();
        let corrected = query.with_other_words(|word| spellings.instead_of(word));
        (0..=corrected.all().count_ones() / 2).find_map(|may_lack| attempt(&corrected, may_lack))
    })
}

/// Such a word is a name, a code or a hash, and one that is nearly the same means something else.
fn has_digit(word: &str) -> bool {
    word.contains(char::is_numeric)
}

/// For English.
fn stem(word: &str) -> &str {
    let mut stems = ENDINGS.iter().filter(|_| word.is_ascii()).filter_map(|ending| word.strip_suffix(ending));
    let ends_in_word =
        |stem: &&str| stem.bytes().rev().take_while(u8::is_ascii_alphabetic).count() >= MIN_STEM;
    match stems.find(ends_in_word).map(|stem| (stem, stem.as_bytes())) {
        // As in "stopped".
        Some((stem, [.., before, last])) if before == last && stem.len() > MIN_STEM => {
            &stem[..stem.len() - 1]
        }
        Some((stem, _)) => stem,
        None => word,
    }
}
