//! Secrets that start with their provider's prefix. `providers.txt` lists them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::rules::starts_word;
use super::{Find, random, values};

#[derive(Clone)]
struct Provider {
    kind: &'static str,
    prefix: &'static str,
    is_allowed: fn(&u8) -> bool,
    lengths: RangeInclusive<usize>,
}

/// The list, and a search for its prefixes.
static PROVIDERS: LazyLock<(Vec<Provider>, Option<AhoCorasick>)> = LazyLock::new(|| {
    let providers: Vec<Provider> = lines().filter_map(parse).flatten().collect();
    let prefixes = AhoCorasick::new(providers.iter().map(|provider| provider.prefix)).ok();
    (providers, prefixes)
});

pub(super) fn find(text: &str, found: &mut Vec<Find>) {
    /// A longer run is judged by its start.
    const JUDGED: usize = 256;
    let (providers, Some(prefixes)) = &*PROVIDERS else { return };
    let mut hits: Vec<_> =
        prefixes.find_overlapping_iter(text).filter(|hit| starts_word(text, hit.start())).collect();
    // Where two prefixes fit, the longer one gives the name.
    hits.sort_by_key(|hit| (hit.start(), std::cmp::Reverse(hit.len())));
    let mut done = 0;
    for hit in hits {
        let Provider { kind, is_allowed, lengths, .. } = &providers[hit.pattern().as_usize()];
        let body = |limit: usize| {
            let rest = &text[hit.end()..];
            // A full stop may end the sentence.
            rest[..rest.bytes().take(limit).take_while(is_allowed).count()].trim_end_matches('.')
        };
        let start = body(JUDGED);
        let ends_word = || !text[hit.end() + start.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
        let fits = lengths.contains(&start.len()) && (*lengths.end() == usize::MAX || ends_word());
        // Base64 has any short prefix by chance, and a run of `A` wherever its data has zeros.
        let may_be_chance = hit.len() <= 4 || text[hit.range()].bytes().all(|byte| byte == b'A');
        let is_inside_base64 = may_be_chance && text[..hit.start()].ends_with(['+', '/']);
        if hit.start() >= done && fits && !is_inside_base64 && values::is_generated(start) && !is_name(start)
        {
            done = hit.end() + body(usize::MAX).len();
            found.push((hit.start()..done, kind));
        }
    }
}

/// `ecdsa-sha2-nistp256-cert-v01`, or words of any other shape.
fn is_name(body: &str) -> bool {
    let is_term = |part: &str| {
        part.len() <= 10 && part.starts_with(char::is_lowercase) && !part.contains(char::is_uppercase)
    };
    let mut parts = body.split(['-', '_']);
    random::is_wordy(body) || parts.clone().count() >= 4 && parts.all(is_term)
}

fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("providers.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn parse(line: &'static str) -> Option<Vec<Provider>> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [kind, prefixes @ .., alphabet, length] = &words[..] else { return None };
    let is_allowed: fn(&u8) -> bool = match *alphabet {
        "hex" => u8::is_ascii_hexdigit,
        "upper" => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        "alnum" => u8::is_ascii_alphanumeric,
        "url" => |byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte),
        "dotted" => |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte),
        "any" => |byte| byte.is_ascii_alphanumeric() || b"-_.+/=~%".contains(byte),
        _ => return None,
    };
    let lengths = match (length.strip_suffix('+'), length.split_once('-').unwrap_or((length, length))) {
        (Some(least), _) => least.parse().ok()?..=usize::MAX,
        (None, (least, most)) => least.parse().ok()?..=most.parse().ok()?,
    };
    Some(
        prefixes
            .iter()
            .map(|prefix| Provider { kind, prefix, is_allowed, lengths: lengths.clone() })
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_read_and_finds_a_key_of_its_shape() {
        for provider in lines().flat_map(|line| parse(line).expect(line)) {
            let characters = "7Zq4cL2mE9Xv3bT8Kd5Rw6F".bytes().filter(provider.is_allowed).cycle();
            let body: String = characters.take(*provider.lengths.start()).map(char::from).collect();
            let (text, mut found) = (format!("Use {}{body}.", provider.prefix), Vec::new());
            find(&text, &mut found);
            assert_eq!(found, [(4..text.len() - 1, provider.kind)], "{text}");
        }
    }
}
