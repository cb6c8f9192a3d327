//! Where a search word may start, and the terms that let the index find those places.
//!
//! A word matches at the start of a word or of a part of a name. So `flushOcelotBuffer` has the
//! terms `flushocelotbuffer`, `ocelotbuffer` and `buffer`, and a search looks up a prefix. In scripts
//! that have no spaces a word may start anywhere, so each character gives a term with the next one.

use std::ops::RangeInclusive;

use baton_session::is_gibberish;
use fearless_simd::{Level, dispatch};

use super::block::Block;

/// The first 16 bytes of some folded text, padded with zeros. Terms sort as their texts do.
pub(crate) type Term = u128;
pub(crate) const TERM_BYTES: usize = size_of::<Term>();

/// The fewest bytes that can be looked for in the middle of a word.
const MIN_FRAGMENT: usize = 3;
/// Stands in a document for its words that are too long for their terms to hold every fragment.
const LONG_WORD: Term = 1 << (Term::BITS - 8);

/// What the index is asked. A text that matches has a term that passes.
#[derive(Clone, Debug)]
pub(crate) enum Probe {
    /// The text has the first of these terms if the match ends where a word does.
    Range(RangeInclusive<Term>),
    /// Some folded letters and digits, anywhere in a word. Every term has to be tried.
    Fragment(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    /// Of a script in which spaces do not set words apart.
    Unspaced,
    Other,
}

fn class(c: char) -> Class {
    match c {
        _ if !c.is_alphanumeric() => Class::Other,
        // Thai, Lao, Tibetan, Burmese, Korean, Khmer, Japanese and Chinese.
        '\u{e00}'..='\u{109f}'
        | '\u{1100}'..='\u{11ff}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ffdc}'
        | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ => Class::Word,
    }
}

/// `text` in lower case, with every character at its old offset.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold_char).collect() }
}

fn fold_char(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let mut lower = c.to_lowercase();
    match (lower.next(), lower.next()) {
        (Some('ς'), None) => 'σ',
        (Some(lower), None) if lower.len_utf8() == c.len_utf8() => lower,
        _ => c,
    }
}

/// Whether a part of a name starts at `this`, as in `fooBar` and `HTTPServer`.
fn is_hump(before: char, this: char, after: Option<char>) -> bool {
    this.is_uppercase() && (!before.is_uppercase() || after.is_some_and(char::is_lowercase))
}

/// Whether `at` is inside a word, rather than at one of its ends.
pub(crate) fn is_inside_word(text: &str, at: usize) -> bool {
    let is_word = |c: char| class(c) == Class::Word;
    text[..at].ends_with(is_word) && text[at..].starts_with(is_word)
}

/// Whether a word or a part of a name starts or ends at `at`.
pub(crate) fn is_boundary(text: &str, at: usize) -> bool {
    let mut after = text[at..].chars();
    let (Some(before), Some(this)) = (text[..at].chars().next_back(), after.next()) else { return true };
    !is_inside_word(text, at)
        || is_hump(before, this, after.next())
        || starts_number(text, at)
        || follows_escape(text.as_bytes(), at)
}

/// Whether the first digit of a word is at `at`, as in `v1.2` and `sha256`. Later ones do not count,
/// or every hash would have a dozen parts.
fn starts_number(text: &str, at: usize) -> bool {
    let mut before = text[..at].chars().rev().take_while(|c| class(*c) == Class::Word);
    text[at..].starts_with(|c: char| c.is_ascii_digit()) && !before.any(|c| c.is_ascii_digit())
}

/// Tool output often holds JSON, in which a word follows `\n` with no space.
fn follows_escape(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., b'\\', b'n' | b't' | b'r'])
}

/// Visits the terms of `text`, with repeats.
#[inline]
pub(crate) fn each_term(text: &str, mut visit: impl FnMut(Term)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    dispatch!(Level::new(), simd => while at < bytes.len() {
        let block = Block::at(simd, &bytes[at..]);
        for (start, len) in block.terms() {
            visit(ascii_term(bytes, at + start, at + start + len));
        }
        at += block.len;
        if block.met_special {
            at = next_word_terms(text, at, &mut visit);
            // One character that is not ASCII is mostly followed by another.
            while bytes.get(at).is_some_and(|byte| !byte.is_ascii()) {
                at = unicode_terms(text, at, &mut visit);
            }
        }
    });
}

/// Visits the terms of the first word from `at` on, whatever it is like, and returns where it ends.
#[inline(never)]
fn next_word_terms(text: &str, at: usize, visit: &mut impl FnMut(Term)) -> usize {
    let bytes = text.as_bytes();
    let start =
        at + bytes[at..].iter().take_while(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).count();
    let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    match bytes.get(end) {
        Some(byte) if !byte.is_ascii() => return unicode_terms(text, start, visit),
        _ if start == end => return end,
        _ => visit(ascii_term(bytes, start, end)),
    }
    if start + 1 < end && follows_escape(bytes, start + 1) {
        visit(ascii_term(bytes, start + 1, end));
    }
    let word = &bytes[start..end];
    let number = word.iter().position(u8::is_ascii_digit);
    // Of Base64 and the like only the start is indexed, or a key dump would take several times its own size.
    let has_many_parts = || number.is_some() && humps(word).count() * 4 > word.len();
    if word.len() > TERM_BYTES && has_many_parts() && is_gibberish(&text[start..end]) {
        visit(LONG_WORD);
        return end;
    }
    // Whether a fragment can start too far from a hump to be in that hump's term.
    let (mut has_long_part, mut part_start) = (false, 0);
    for hump in humps(word) {
        visit(ascii_term(bytes, start + hump, end));
        has_long_part |= hump - std::mem::replace(&mut part_start, hump) > TERM_BYTES + 1 - MIN_FRAGMENT;
    }
    if let Some(first @ 1..) = number {
        visit(ascii_term(bytes, start + first, end));
    }
    if word.len() > TERM_BYTES && (has_long_part || word.len() - part_start > TERM_BYTES) {
        visit(LONG_WORD);
    }
    end
}

fn humps(word: &[u8]) -> impl Iterator<Item = usize> {
    (1..word.len()).filter(|&at| {
        word[at].is_ascii_uppercase()
            && (!word[at - 1].is_ascii_uppercase() || word.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    })
}

#[inline]
fn ascii_term(bytes: &[u8], start: usize, end: usize) -> Term {
    // This bit lowers a letter, and digits have it already.
    const LOWER: Term = Term::from_be_bytes([0x20; TERM_BYTES]);
    let window =
        bytes[start..].first_chunk().map_or_else(|| term(&bytes[start..]), |w| Term::from_be_bytes(*w));
    (window | LOWER) & !padding(end - start)
}

/// Visits the terms of the word or single other character at `start`, and returns where it ends.
#[cold]
fn unicode_terms(text: &str, start: usize, visit: &mut impl FnMut(Term)) -> usize {
    let rest = &text[start..];
    let mut chars = rest.chars();
    let first = chars.next().unwrap_or_default();
    match class(first) {
        Class::Other => start + first.len_utf8(),
        Class::Unspaced => {
            let second = chars.next().filter(|c| class(*c) == Class::Unspaced);
            visit(term(&rest.as_bytes()[..first.len_utf8() + second.map_or(0, char::len_utf8)]));
            start + first.len_utf8()
        }
        Class::Word => {
            let word = &rest[..rest.find(|c| class(c) != Class::Word).unwrap_or(rest.len())];
            let folded = fold(word);
            let starts = word.char_indices().filter(|(at, _)| is_boundary(text, start + at));
            starts.for_each(|(at, _)| visit(term(&folded.as_bytes()[at..])));
            if word.len() > TERM_BYTES {
                visit(LONG_WORD);
            }
            start + word.len()
        }
    }
}

fn term(bytes: &[u8]) -> Term {
    let mut padded = [0; TERM_BYTES];
    let len = bytes.len().min(TERM_BYTES);
    padded[..len].copy_from_slice(&bytes[..len]);
    Term::from_be_bytes(padded)
}

/// The bits that text of `len` bytes leaves unused.
fn padding(len: usize) -> Term {
    const BY_LEN: [Term; TERM_BYTES + 1] = {
        let (mut all, mut len) = ([0; _], 0);
        while len < TERM_BYTES {
            all[len] = Term::MAX >> (8 * len);
            len += 1;
        }
        all
    };
    BY_LEN[len.min(TERM_BYTES)]
}

/// Whether the word that gave `term` may hold `fragment`. A term can end in the middle of it.
pub(crate) fn may_hold(term: Term, fragment: &[u8]) -> bool {
    let bytes = term.to_be_bytes();
    let starts_at = |at: usize| {
        bytes[at..at + MIN_FRAGMENT] == fragment[..MIN_FRAGMENT]
            && bytes[at..].iter().zip(fragment).all(|(own, wanted)| own == wanted)
    };
    let len = TERM_BYTES - term.trailing_zeros() as usize / 8;
    term == LONG_WORD || (0..(len + 1).saturating_sub(MIN_FRAGMENT)).any(starts_at)
}

/// For text that may start in the middle of a word.
pub(crate) fn lookups_of_fragment(text: &str) -> Vec<Probe> {
    let folded = fold(text);
    let (first, rest) = folded.split_at(folded.find(|c| class(c) != Class::Word).unwrap_or(folded.len()));
    let first = (first.len() >= MIN_FRAGMENT).then(|| Probe::Fragment(first.to_owned()));
    lookups(rest).into_iter().chain(first).collect()
}

/// For `folded` words that start where a word or a part of a name does.
pub(crate) fn lookups(folded: &str) -> Vec<Probe> {
    let mut lookups = Vec::new();
    let mut rest = folded;
    while let Some(first) = rest.chars().next() {
        let (run, after) = rest.split_at(rest.find(|c| class(c) != class(first)).unwrap_or(rest.len()));
        let whole = term(run.as_bytes());
        let edges: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
        match class(first) {
            Class::Other => {}
            Class::Unspaced if edges.len() > 2 => {
                let pairs = edges.windows(3).map(|edges| term(&run.as_bytes()[edges[0]..edges[2]]));
                lookups.extend(pairs.map(|pair| pair..=pair));
            }
            Class::Word | Class::Unspaced if after.is_empty() => {
                lookups.push(whole..=whole | padding(run.len()))
            }
            Class::Word | Class::Unspaced => lookups.push(whole..=whole),
        }
        rest = after;
    }
    lookups.into_iter().map(Probe::Range).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        each_term(text, |term| terms.push(String::from_utf8_lossy(&term.to_be_bytes()).replace('\0', "")));
        terms.join(" ")
    }

    #[test]
    fn each_part_of_a_name_starts_a_term() {
        assert_eq!(terms("sum_cart_total(src/a1.rs)"), "sum cart total src a1 1 rs");
        assert_eq!(
            terms("flushOcelotBuffer HTTPServer"),
            "flushocelotbuffe ocelotbuffer buffer httpserver server"
        );
        assert_eq!(terms("größeWert — ΟΔΟΣ"), "größewert wert οδοσ");
        assert_eq!(terms(r"a\nword"), "a nword word");
    }

    #[test]
    fn unspaced_text_gives_pairs_and_does_not_hide_its_neighbours() {
        assert_eq!(terms("修复parseCart错误。好"), "修复 复 parsecart cart 错误 误 好");
    }

    #[test]
    fn base64_gives_one_term() {
        assert_eq!(terms("Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5"), "zq7lm2xv9tb4kd8r \u{1}");
    }

    #[test]
    fn a_name_of_short_parts_and_digits_is_not_taken_for_base64() {
        for (name, part) in [
            ("getS3UrlForEc2ById", "ec2byid"),
            ("toUtf8OrUtf16LeByBom", "bom"),
            ("isIPv4OrIPv6CidrOk", "cidrok"),
            ("testSha256OfV2ApiKeyIsNotMd5", "apikeyisnotmd5"),
            ("WHvRunVpExitReasonX64ApicEoi", "apiceoi"),
        ] {
            assert!(terms(name).split(' ').any(|term| term == part), "{name}");
        }
    }

    proptest::proptest! {
        #[test]
        fn blocks_give_the_terms_that_single_words_do(
            text in r"(([a-zA-Z0-9]{0,19}|[0-9]?([A-Z]{1,3}[a-z]{0,17}){1,9}[0-9]?)[ .\\_é灯—]{1,2}){0,30}[a-z]?",
        ) {
            let (mut by_block, mut by_word, mut at) = (BTreeSet::new(), BTreeSet::new(), 0);
            each_term(&text, |term| _ = by_block.insert(term));
            while at < text.len() {
                at = next_word_terms(&text, at, &mut |term| _ = by_word.insert(term));
            }
            assert_eq!(by_block, by_word);
        }

        #[test]
        fn every_fragment_of_a_word_is_held_by_one_of_its_terms(word in "([a-z]{1,17}[A-Z0-9é]{0,2}){1,4}") {
            let (mut terms, folded) = (Vec::new(), fold(&word));
            each_term(&word, |term| terms.push(term));
            for fragment in (0..folded.len()).filter_map(|at| folded.get(at..)) {
                let is_held = || terms.iter().any(|term| may_hold(*term, fragment.as_bytes()));
                assert!(fragment.len() < MIN_FRAGMENT || is_held(), "{fragment}");
            }
        }
    }
}
