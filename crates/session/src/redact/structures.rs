//! Secrets whose name is not beside them: in a table's column, in a Kubernetes Secret, or in Base64.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::assignment::Assignment;
use super::names::{self, SecretKind};
use super::{Find, random, values};
use crate::byte_masks::ByteSet;
use crate::text::lines_with_ends;

const MAX_HEADER_BYTES: usize = 1_000;

/// Each line with where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    lines_with_ends(text)
        .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line.trim_end())))
}

fn place(line: (usize, &str), part: &str) -> Range<usize> {
    let start = line.0 + (part.as_ptr() as usize - line.1.as_ptr() as usize);
    start..start + part.len()
}

/// CSV, Markdown, and what database shells print.
pub(super) fn in_columns(text: &str, found: &mut Vec<Find>) {
    fn cells(line: &str, separator: char) -> impl Iterator<Item = &str> {
        line.split(separator).map(|cell| cell.trim().trim_matches(['"', '\'', '`', '*']))
    }
    const SEPARATORS: ByteSet = ByteSet::of(b"|,\t;");
    if SEPARATORS.position(text.as_bytes()).is_none() {
        return;
    }
    let mut table: Option<(char, Vec<&str>)> = None;
    for line in lines(text).filter(|(_, line)| line.contains(char::is_alphanumeric)) {
        table = table.filter(|(separator, header)| line.1.split(*separator).count() == header.len());
        let Some((separator, header)) = &table else {
            let is_name = |cell: &&str| {
                cell.len() <= 40 && cell.chars().all(|c| c.is_alphanumeric() || " _-".contains(c))
            };
            let as_header = |separator: char| {
                let header: Vec<&str> = cells(line.1, separator).collect();
                // A list in a program has a separator after its last name too, or before its first.
                let is_framed = line.1.ends_with('|');
                let is_list = header.iter().filter(|name| !name.is_empty()).count() < 2
                    || line.1.ends_with(',') && line.1.contains(", ");
                ((is_framed || !is_list)
                    && header.iter().all(is_name)
                    && header.iter().any(|name| names::holds(name) >= Some(SecretKind::Token)))
                .then_some((separator, header))
            };
            let may_be_header = line.1.len() <= MAX_HEADER_BYTES
                && !line.1.bytes().any(|byte| matches!(byte, b'(' | b'{' | b'=' | b':' | b'.' | b'/'));
            table = ['|', ',', '\t', ';']
                .into_iter()
                .filter(|it| may_be_header && line.1.contains(*it))
                .find_map(as_header);
            continue;
        };
        let is_secret = |(name, cell): &(&&str, &str)| {
            names::holds(name) >= Some(SecretKind::Token)
                && values::may_be_password(cell)
                && Assignment::literal(name, cell).holds_secret()
        };
        found.extend(
            header
                .iter()
                .zip(cells(line.1, *separator))
                .filter(is_secret)
                .map(|(_, cell)| (place(line, cell), "secret")),
        );
    }
}

/// The values of a Secret's `data` and `stringData`, whatever their names.
pub(super) fn in_manifests(text: &str, found: &mut Vec<Find>) {
    if !text.contains("kind: Secret") && !text.contains("\"kind\": \"Secret\"") {
        return;
    }
    let mut outer = None;
    for line in lines(text) {
        let entry = super::extent::without_gutter(line.1);
        let depth = entry.len() - entry.trim_start().len();
        let Some((name, value)) = entry.split_once(':') else { continue };
        let value = value.trim_matches([' ', '"', '\'', ',']);
        outer = outer.filter(|outer| depth > *outer);
        if ["data", "stringData"].contains(&name.trim_matches([' ', '"'])) {
            outer = Some(depth);
        } else if outer.is_some() {
            let plain = decoded(value);
            let plain = plain.as_deref().unwrap_or(value).trim();
            if values::is_distinctive(plain)
                && !values::is_placeholder(plain)
                && !plain.contains("CERTIFICATE")
                || Assignment::literal(name, plain).holds_secret()
            {
                found.push((place(line, value), "secret"));
            }
        }
    }
}

/// The text that `base64` encodes, if it is text.
pub(super) fn decoded(base64: &str) -> Option<String> {
    let text = String::from_utf8(STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok()?).ok()?;
    (!text.contains(|c: char| c.is_control() && !c.is_whitespace())).then_some(text)
}

/// The runs of `least` or more letters and digits.
pub(super) fn long_words(text: &str, least: usize) -> impl Iterator<Item = Range<usize>> {
    const IN_WORD: ByteSet = ByteSet::of(b"0123456789").and_range(b'a', b'z').and_range(b'A', b'Z');
    IN_WORD.long_runs(text.as_bytes(), least)
}

/// Whether a run of 14 or more letters and digits has a digit and letters of both cases.
pub(super) fn has_long_mixed_word(text: &str) -> bool {
    long_words(text, 14).any(|word| {
        [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
            .iter()
            .all(|test| text.as_bytes()[word.clone()].iter().any(test))
    })
}

/// A random word that soon follows a word for a secret, as in prose, a log, or a call that fills in a form.
pub(super) fn is_loose_secret(between: &str, word: &str) -> bool {
    const OTHER: &str = "id ids hash sha digest checksum commit fingerprint public nonce etag trace request address \
        integrity file version hashed hashes";
    has_long_mixed_word(word)
        && random::is_random(word)
        && !values::is_technical(word)
        && !values::is_placeholder(word)
        && !random::pieces(between).any(|word| names::is_in(OTHER, word))
}
