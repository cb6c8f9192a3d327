//! The shapes of secrets. A rule is compiled only once one of its keywords has been seen.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::values::{self, Assignment};

/// The secret is the group `v` of the pattern, or the unquoted value that starts at the group `bare`,
/// or else the whole match.
struct Rule {
    kind: &'static str,
    /// In lower case. Every match holds one of them.
    keywords: &'static [&'static str],
    pattern: &'static str,
    /// A further test of the match.
    accept: fn(&Match<'_>) -> bool,
}

struct Match<'a> {
    text: &'a str,
    captures: Captures<'a>,
    secret: Range<usize>,
}

impl Match<'_> {
    fn secret(&self) -> &str {
        &self.text[self.secret.clone()]
    }

    fn group(&self, name: &str) -> &str {
        self.captures.name(name).and_then(|group| self.text.get(group.range())).unwrap_or_default()
    }
}

const fn token(kind: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, keywords, pattern, accept: |found| values::is_generated(found.secret()) }
}

const fn password(kind: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, keywords, pattern, accept: |found| !values::is_placeholder(found.secret()) }
}

/// How much of an unquoted value decides whether it is a secret. Without a limit, one long word of
/// many assignments would take quadratic time.
const JUDGED_BYTES: usize = 256;

const SECRET_WORDS: &[&str] = &["pass", "pwd", "secret", "token", "key", "credential", "auth"];

/// Specific rules come first, so that they give the name where two rules find the same secret.
const RULES: &[Rule] = &[
    Rule {
        kind: "private-key",
        keywords: &["private key"],
        // Up to the footer or, where output was cut before it, to the last line of Base64.
        pattern: r"-----BEGIN[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----(?:(?s:.){32,}?-----END[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----|(?:(?:[^\n]{0,60}\n){0,4}[^\n]{0,40}?[A-Za-z0-9+/=]{40,})+(?:\r?\n[A-Za-z0-9+/=]+)?)",
        accept: |found| has_base64_line(found.secret()),
    },
    Rule {
        kind: "private-key",
        keywords: &["private key"],
        // The end of a key whose start was cut off.
        pattern: r"(?:[A-Za-z0-9+/=]{40,}(?:\r?\n|\\n)[^\n]{0,40}?)+[A-Za-z0-9+/=]*(?:\r?\n|\\n)?[^\n]{0,40}?-----END[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----",
        accept: |_| true,
    },
    token("private-key", &["age-secret-key-"], r"AGE-SECRET-KEY-[0-9A-Z-]{50,}"),
    token("anthropic-key", &["sk-ant-"], r"sk-ant-[\w-]{16,}"),
    token("api-key", &["sk-"], r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20}[\w-]*)"),
    token("aws-key", &["akia", "asia", "abia", "acca"], r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    token("google-key", &["aiza", "ya29.", "gocspx-"], r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"),
    token("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_[A-Za-z0-9]{20,}"),
    token("github-token", &["github_pat_"], r"github_pat_\w{22,}"),
    token("gitlab-token", &["glpat-", "glrt-", "gldt-", "glptt-"], r"gl(?:pat|rt|dt|ptt)-[\w.-]{19,}[\w-]"),
    token("slack-token", &["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    token(
        "webhook",
        &["hooks.slack.com/"],
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<v>[\w/]{20,})",
    ),
    token("webhook", &["/api/webhooks/"], r"discord(?:app)?\.com/api/webhooks/\d+/(?P<v>[\w-]{30,})"),
    token("stripe-key", &["k_live_", "k_test_", "whsec_"], r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    token(
        "registry-token",
        &["npm_", "pypi-", "dckr_pat_"],
        r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|dckr_pat_[\w-]{20,}",
    ),
    token("sendgrid-key", &["sg."], r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    token(
        "api-key",
        &[
            "hf_", "gsk_", "xai-", "r8_", "pplx-", "_v1_", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_",
            "dapi",
        ],
        r"(?:hf_|gsk_|xai-|r8_|pplx-|do[por]_v1_|shpat_|shpss_|lin_api_|ntn_|sbp_|dapi)[A-Za-z0-9]{30,}",
    ),
    token("api-key", &["tskey-", "hvs.", "sntry", "nvapi-"], r"(?:tskey-|hvs\.|sntry[su]_|nvapi-)[\w-]{24,}"),
    token("jwt", &["eyj"], r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    password("password", &["://"], r#"://[^\s:/@"'<>\[]*:(?P<v>[^\s/"'<>]+)@[\w\[]"#),
    token("token", &["://"], r"://(?P<v>[\w-]{24,})@\w"),
    Rule {
        kind: "auth-header",
        keywords: &["authorization"],
        pattern: r#"(?i)authorization\\?["']?\]?\s*[:=,]\s*\\?["'`]?(?:(?P<scheme>bearer|basic|token|bot|apikey)\s+)?(?P<v>[\w.~+/=:-]{6,})"#,
        accept: |found| {
            let (secret, has_scheme) = (found.secret(), !found.group("scheme").is_empty());
            let is_call = found.text[found.secret.end..].starts_with('(');
            !is_call
                && !values::is_placeholder(secret)
                && (values::is_opaque(secret) || has_scheme && !values::is_word(secret))
        },
    },
    Rule {
        kind: "auth-header",
        keywords: &["bearer "],
        pattern: r"Bearer (?P<v>[\w.~+/=-]{16,})",
        accept: |found| values::is_opaque(found.secret()),
    },
    Rule {
        kind: "cookie",
        keywords: &["cookie:"],
        pattern: r#"(?i:cookie): *(?P<v>[\w.-]+=[^\s"'`\\]{12,}(?: [\w.-]+=[^\s"'`\\]*)*)"#,
        accept: |found| !found.secret().contains(['$', '{']),
    },
    password("password", &["curl"], r#"curl\b[^\n]*? (?:-u|--user)[ =]?["']?[\w.@-]+:(?P<v>[^\s"']+)"#),
    password("password", &["mysql"], r#"mysql\w* [^\n|;&]*?-p["']?(?P<v>[^\s"']{6,})"#),
    Rule {
        kind: "secret",
        keywords: SECRET_WORDS,
        pattern: r#"(?i)(?P<name>[\w.-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth))\\?["']?\]?(?:: ?(?:&?'?\w+ ?){1,2})?(?P<op>[ \t]*(?::=|=>|[:=])[ \t]*|[ \t]+)(?:\\?(?P<quote>["'`])(?P<v>[^"'`\n\\]+)|(?P<bare>[^\s"'`\\=]))"#,
        accept: |found| {
            let assignment = Assignment {
                name: found.group("name"),
                operator: found.group("op"),
                is_quoted: !found.group("quote").is_empty(),
                value: found.secret(),
                after: &found.text[found.secret.end..],
            };
            assignment.holds_secret()
        },
    },
];

/// Every secret in `text`, in the order of the rules. Ranges may overlap.
pub(super) fn find(text: &str) -> Vec<(Range<usize>, &'static str)> {
    const SHORTEST: usize = 8;
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

    let mut found = Vec::new();
    if text.len() < SHORTEST {
        return found;
    }
    let lower = text.to_ascii_lowercase();
    for (rule, compiled) in RULES.iter().zip(&COMPILED) {
        if rule.keywords.iter().any(|keyword| lower.contains(keyword)) {
            rule.find(compiled.get_or_init(|| compile(rule.pattern)), text, &mut found);
        }
    }
    found
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and a test compiles each one")]
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

impl Rule {
    fn find(&self, regex: &Regex, text: &str, found: &mut Vec<(Range<usize>, &'static str)>) {
        let mut from = 0;
        while let Some(captures) = regex.captures_at(text.as_bytes(), from) {
            let whole = captures.get_match().range();
            let named = captures.name("v").map(|group| group.range());
            let bare = captures.name("bare").map(|first| bare_value(text, first.start(), JUDGED_BYTES));
            let is_bare = bare.is_some();
            let is_whole = named.is_none() && bare.is_none();
            let range = named.or(bare).unwrap_or(whole.clone());
            let secret = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
            let candidate = Match { text, captures, secret: secret.clone() };
            let stands_alone = !is_whole || self.kind == "private-key" || starts_word(text, secret.start);
            if stands_alone && !candidate.secret().starts_with(super::MARKER) && (self.accept)(&candidate) {
                let secret = if is_bare { bare_value(text, secret.start, text.len()) } else { secret };
                from = secret.end;
                found.push((secret, self.kind));
            } else {
                // What is not a secret may still hold one, as `url=…?token=…` does.
                from = if is_whole { whole.end } else { range.start };
            }
        }
    }
}

/// The unquoted value at `start`, or its first `limit` bytes.
fn bare_value(text: &str, start: usize, limit: usize) -> Range<usize> {
    let start = text.floor_char_boundary(start);
    start..start + values::bare_value(&text[start..text.floor_char_boundary(start + limit)]).len()
}

/// Whether a token may start here: not inside a word, though maybe after an escape like `\n`.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b';' | b'0'..=b'9', b'm'] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn has_base64_line(block: &str) -> bool {
    block.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)).any(|run| run.len() >= 24)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_needs_some_text() {
        for rule in RULES {
            assert!(!compile(rule.pattern).is_match(b""), "{}", rule.pattern);
            assert!(rule.keywords.iter().all(|keyword| *keyword == keyword.to_lowercase()));
        }
    }
}
