//! Secrets that start with their provider's prefix. `providers.txt` lists them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::keywords::Keywords;
use super::rule::starts_word;
use super::{Find, random, values};

struct Provider {
    kind: &'static str,
    prefix: &'static str,
    is_allowed: fn(&u8) -> bool,
    lengths: RangeInclusive<usize>,
}

static PROVIDERS: LazyLock<Keywords<Provider>> = LazyLock::new(|| {
    Keywords::new(lines().filter_map(parse).flatten().map(|provider| (provider.prefix, provider)))
});

pub(super) fn find(text: &str, found: &mut Vec<Find>) {
    /// A longer run is judged by its start.
    const JUDGED: usize = 256;
    let mut done = 0;
    // Where two prefixes fit, the longer one comes first and gives the name.
    for (at, prefix, Provider { kind, is_allowed, lengths, .. }) in PROVIDERS.find(text) {
        if at < done || !text[at..].starts_with(prefix) || !starts_word(text, at) {
            continue;
        }
        let rest = &text[at + prefix.len()..];
        let body = |limit: usize| {
            // A full stop may end the sentence.
            rest[..rest.bytes().take(limit).take_while(is_allowed).count()].trim_end_matches('.')
        };
        let start = body(JUDGED);
        let ends_word = || !rest[start.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
        let fits = lengths.contains(&start.len()) && (*lengths.end() == usize::MAX || ends_word());
        // Base64 has any short prefix by chance, and a run of `A` wherever its data has zeros.
        let may_be_chance = prefix.len() <= 4 || prefix.bytes().all(|byte| byte == b'A');
        let is_inside_base64 = may_be_chance && text[..at].ends_with(['+', '/']);
        if fits && !is_inside_base64 && values::is_generated(start) && !is_name(start) {
            done = at + prefix.len() + body(usize::MAX).len();
            found.push((at..done, kind));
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
