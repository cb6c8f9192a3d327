//! The parts of a text that may give away a secret which is worth remembering.
//!
//! A whole session is searched for those, and running every rule on all of it would take many times as
//! long as reading it.

use std::ops::Range;
use std::sync::LazyLock;

use super::keywords::Keywords;
use super::{named, names, rules, values};
use crate::byte_masks::ByteSet;
use crate::text::{hash, lines_with_ends};

/// With one of these, the whole text is searched.
const RARE: &str = "passw|passph|secret|credential|mnemonic|kennwort|wachtwoord|senha|contrase|mot de passe|d phrase\
    |y phrase|private-lines|\x1b[|密码|密碼|口令|密钥|令牌|パスワード|비밀번호|ароль";
/// With one of these, the lines around it are searched, if a word there could be such a secret.
const COMMON: &str = "pw|psk|psw|key|auth|bearer|cookie|jwt|hmac|sessid|sessionid|session_id|appid|app_id|://|@tcp|@unix\
    |sqlplus|expdp|impdp|oracle:thin|:5432:|:5433:|:6432:|:*:|login|connect|identified|sign(|pdo(|mysqli|fernet(|client(|sudo -s|kinit|snmp\
    |unseal|net user|add_user|-stdin|with-token|/p:| -p| -u| -a| -w| -b| -k";
/// The same, but only in a name that speaks of secrets, which `passed` and `file_path` do not, and only if the word
/// comes after that name.
const IN_NAMES: &str = "pass|token|cred|salt|pepper|seed|_pat|-pat";
const BEFORE: usize = 200;
const AFTER: usize = 600;
/// A name that ends its line has its value on one of the next.
const SHORT_REST: usize = 24;
const NEXT_LINES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Rare,
    Common,
    InName,
}

/// The hashes of some texts that were searched lately. Agents read the same file again and again, and a call's
/// text stands both in its arguments and in its action.
#[derive(Clone, Debug, Default)]
pub(super) struct Searched(Vec<u64>);

impl Searched {
    /// It also notes the text.
    pub fn is_repeat(&mut self, text: &str) -> bool {
        const SLOTS: usize = 1 << 10;
        self.0.resize(SLOTS, 0);
        let hash = hash(text);
        std::mem::replace(&mut self.0[hash as usize % SLOTS], hash) == hash
    }
}

/// In order, and none overlaps another.
pub(super) fn parts(text: &str) -> Vec<Range<usize>> {
    static KEYWORDS: LazyLock<Keywords<Sign>> = LazyLock::new(|| {
        let lists = [(RARE, Sign::Rare), (COMMON, Sign::Common), (IN_NAMES, Sign::InName)];
        Keywords::new(
            lists.into_iter().flat_map(|(list, sign)| list.split('|').map(move |word| (word, sign))),
        )
    });
    let hits = KEYWORDS.find(text);
    if hits.iter().any(|(.., sign)| **sign == Sign::Rare) || memchr::memchr(0, text.as_bytes()).is_some() {
        return std::iter::once(0..text.len()).collect();
    }
    // Up to where words have been tested, for each sign.
    let (mut parts, mut tested) = (Vec::<Range<usize>>::new(), [0; 3]);
    for (start, keyword, sign) in hits {
        let hit = start..start + keyword.len();
        if *sign == Sign::InName && is_in_other_word(text, hit.clone()) {
            continue;
        }
        let part = around(text, hit.clone());
        let first = if *sign == Sign::InName { named::end_of_name(text, hit.end) } else { part.start };
        let tested = &mut tested[*sign as usize];
        let untested = &text[first.max(*tested).min(part.end)..part.end];
        *tested = part.end.max(*tested);
        if let Some(last) = parts.last_mut().filter(|last| last.end >= part.start) {
            last.end = part.end.max(last.end);
        } else if words(untested).any(values::is_unmistakable) {
            parts.push(part);
        }
    }
    parts
}

/// Whether the keyword is only the start of a word that says nothing of secrets.
fn is_in_other_word(text: &str, keyword: Range<usize>) -> bool {
    const NEAR: usize = 24;
    let before = text[..keyword.start].bytes().rev().take(NEAR).take_while(u8::is_ascii_alphabetic).count();
    let after = text[keyword.end..].bytes().take(NEAR).take_while(u8::is_ascii_alphabetic).count();
    text[keyword.end..].starts_with(|c: char| c.is_ascii_lowercase())
        && !names::mentions_secret(&text[keyword.start - before..keyword.end + after])
}

fn around(text: &str, word: Range<usize>) -> Range<usize> {
    let from = text.ceil_char_boundary(word.start.saturating_sub(BEFORE));
    let start = memchr::memrchr(b'\n', &text.as_bytes()[from..word.start]).map_or(from, |at| from + at + 1);
    let after = &text[word.end..text.floor_char_boundary(word.end + AFTER)];
    let mut lines = lines_with_ends(after);
    let rest = lines.next().unwrap_or_default();
    let has_value =
        || rest.trim_end().split_once(": ").is_some_and(|(_, it)| it.chars().all(char::is_alphanumeric));
    let goes_on = rest.len() <= SHORT_REST
        && (text[start..word.start].contains([':', '"', '<']) || rest.contains([':', '<']) && !has_value())
        || rest.ends_with("\\\n");
    start
        ..word.end
            + rest.len()
            + lines.take(if goes_on { NEXT_LINES } else { 0 }).map(str::len).sum::<usize>()
}

/// The runs of characters between spaces, quotes and the signs that tie a name to a value, if they are long enough
/// to be a secret.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    const IN_WORD: ByteSet = ByteSet::of(b" \t\n\x0c\r\"'`=:,;()/@<>").inverted();
    IN_WORD.long_runs(text.as_bytes(), rules::SHORTEST).map(|word| &text[word])
}
