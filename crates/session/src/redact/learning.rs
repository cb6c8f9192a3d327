//! The parts of a text that may give away a secret which is worth remembering.
//!
//! A whole session is searched for those, and running every rule on all of it would take many times as
//! long as reading it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::values;

/// With one of these, the whole text is searched.
const RARE: &str = "passw|passph|secret|credential|mnemonic|kennwort|wachtwoord|senha|contrase|mot de passe|d phrase\
    |y phrase|\x1b[|密码|密碼|口令|密钥|令牌|パスワード|비밀번호|ароль";
/// With one of these, the lines around it are searched, if a word there could be such a secret.
const COMMON: &str = "pass|pw|psk|psw|token|key|cred|auth|bearer|cookie|salt|pepper|seed|jwt|hmac|_pat|-pat|sessid\
    |sessionid|session_id|appid|app_id|://|@tcp|@unix|sqlplus|thin:|:543|:6432|:*:|login|connect|identified|sign(|pdo(\
    |mysqli|fernet(|client(|sudo -s|kinit|snmp|unseal|net user|_user |/p:| -p| -u| -a| -w| -n| -b| -k";
const BEFORE: usize = 200;
const AFTER: usize = 600;
/// A name that ends its line has its value on one of the next.
const SHORT_REST: usize = 24;
const NEXT_LINES: usize = 4;

/// In order, and none overlaps another.
pub(super) fn parts(text: &str) -> Vec<Range<usize>> {
    static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostFirst)
            .build(RARE.split('|').chain(COMMON.split('|')))
            .ok()
    });
    let (whole, mut parts) = (|| std::iter::once(0..text.len()).collect(), Vec::<Range<usize>>::new());
    let Some(keywords) = WORDS.as_ref().filter(|_| !text.contains('\0')) else { return whole() };
    // The search that ignores case is several times slower.
    let (lower, mut seen) = (text.to_ascii_lowercase(), 0);
    for hit in keywords.find_iter(&lower) {
        if RARE.split('|').nth(hit.pattern().as_usize()).is_some() {
            return whole();
        }
        let part = around(text, hit.range());
        let unseen = &text[part.start.max(seen).min(part.end)..part.end];
        seen = seen.max(part.end);
        let is_open = parts.last().is_some_and(|last| last.end >= part.start);
        if is_open || words(unseen).any(values::is_unmistakable) {
            let start = parts.pop_if(|_| is_open).map_or(part.start, |last| last.start);
            parts.push(start..seen);
        }
    }
    parts
}

fn around(text: &str, word: Range<usize>) -> Range<usize> {
    let from = text.ceil_char_boundary(word.start.saturating_sub(BEFORE));
    let start = text[from..word.start].rfind('\n').map_or(from, |at| from + at + 1);
    let after = &text[word.end..text.floor_char_boundary(word.end + AFTER)];
    let mut lines = after.split_inclusive('\n');
    let rest = lines.next().unwrap_or_default();
    let goes_on = rest.len() <= SHORT_REST
        && (text[start..word.start].contains([':', '"', '<']) || rest.contains([':', '<']))
        || rest.ends_with("\\\n");
    start
        ..word.end
            + rest.len()
            + lines.take(if goes_on { NEXT_LINES } else { 0 }).map(str::len).sum::<usize>()
}

/// The runs of characters between spaces, quotes and the signs that tie a name to a value.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii_whitespace() || "\"'`=:,;()/@<>".contains(c))
}
