//! Secrets that have a format of their own, wherever they stand.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::rule::{Rule, token};
use super::{random, values};

pub(super) const RULES: &[Rule] = &[
    Rule {
        kind: "private-key",
        keywords: &["private key"],
        // Up to the footer or, where output was cut before it, to the last line of Base64. The
        // search for a footer stops at the next header, or many cut keys would take quadratic time.
        pattern: r"-----BEGIN[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----(?:(?:-{0,4}[^-]){32,}?-{5,}END[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----|(?:(?:[^\n]{0,60}\n){0,4}[^\n]{0,40}?[A-Za-z0-9+/=]{40,})+(?:\r?\n[A-Za-z0-9+/=]+)?)",
        accept: |found| has_base64_line(found.secret()),
    },
    Rule {
        kind: "private-key",
        keywords: &["private key"],
        // The end of a key whose start was cut off.
        pattern: r"(?:[A-Za-z0-9+/=]{40,}(?:\r?\n|\\n)[^\n]{0,40}?)+[A-Za-z0-9+/=]*(?:\r?\n|\\n)?[^\n]{0,40}?-----END[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----",
        accept: |_| true,
    },
    Rule {
        kind: "private-key",
        keywords: &["ls0tls1crudjti"],
        // `-----BEGIN` in Base64, as in a kubeconfig. Certificates start the same way.
        pattern: r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{34,}(?:(?:\r?\n *[A-Za-z0-9+/]{60,})+(?:\r?\n *[A-Za-z0-9+/]+)?)?=*",
        accept: |found| encodes_private_key(found.secret()),
    },
    token(
        "private-key",
        &["private-lines:"],
        r"Private-Lines: \d+\r?\n(?P<v>(?:[^\n]{0,12}?[A-Za-z0-9+/=]{4,}\r?\n)+)",
    ),
    token("private-key", &["openvpn static key"], r"-----BEGIN OpenVPN Static key V1-----[0-9a-f\s]{64,}"),
    Rule {
        kind: "private-key",
        keywords: &["\"kty\""],
        pattern: r#""(?:d|p|q|k|dp|dq|qi)": ?"(?P<v>[\w-]{22,})""#,
        accept: |_| true,
    },
    token(
        "webhook",
        &["hooks.slack.com/"],
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<v>[\w/]{20,})",
    ),
    token("webhook", &["/api/webhooks/"], r"discord(?:app)?\.com/api/webhooks/\d+/(?P<v>[\w-]{30,})"),
    token("webhook", &["/incomingwebhook/"], r"/IncomingWebhook/(?P<v>[\w/-]{32,})"),
    token(
        "webhook",
        &["hooks.zapier.com/", "/bot/v2/hook/"],
        r"(?:hooks\.zapier\.com/hooks/catch|/bot/v2/hook)/(?P<v>[\w/-]{10,})",
    ),
    token("jwt", &["eyj"], r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    token("jwt", &["zxlkagjhy2lpau"], r"ZXlKaGJHY2lPaU[\w+/-]{40,}=*"),
    // Those whose mark is not at their start.
    token("api-key", &[".atlasv1."], r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
    token("api-key", &["pat"], r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    token("api-key", &["q~"], r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    token("api-key", &["-us"], r"[0-9a-f]{32}-us\d{1,2}\b"),
    token("api-key", &["_mmk"], r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk"),
    token("api-key", &["nral"], r"[0-9a-z]{32}(?:FFFF|[0-9a-f]{4})NRAL"),
    token("api-key", &["jqqj99"], r"[A-Za-z0-9+/]{30,}JQQJ99[A-Za-z0-9+/]{10,}=*"),
    token(
        "api-key",
        &[".acc_", ".acc-"],
        r"(?:sc|ext|scauth|authress)_[A-Za-z0-9]{5,30}\.[A-Za-z0-9]{4,6}\.acc[_-][a-z0-9-]{10,32}\.[\w+/=-]{30,}",
    ),
    token("bot-token", &[":a"], r"\d{5,16}:(?P<v>A[\w-]{34})(?:[^\w-]|$)"),
    // A provider that is not listed, but whose prefix says what the key is.
    Rule {
        kind: "api-key",
        keywords: &["sk_", "_pat_", "_api_", "_key_", "_secret_", "_token_"],
        pattern: r"(?:[a-z]{2,12}_)?(?:sk|pat|api|key|secret|token)_(?:live_|test_|prod_)?(?P<body>[A-Za-z0-9]{28,})",
        accept: |found| random::is_random(found.group("body")) && values::is_generated(found.secret()),
    },
];

fn has_base64_line(block: &str) -> bool {
    block.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)).any(|run| run.len() >= 24)
}

fn encodes_private_key(base64: &str) -> bool {
    const HEADER_CHARS: usize = 48;
    let header = base64.get(..HEADER_CHARS).and_then(|header| STANDARD.decode(header).ok());
    header.is_some_and(|header| String::from_utf8_lossy(&header).contains("PRIVATE KEY"))
}

/// These have no telling characters, so they are run on each text that has a word of [`LONG_WORD`] bytes and
/// then a dot.
pub(super) const UNMARKED_RULES: &[Rule] =
    &[token("bot-token", &[], r"[MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27,38}")];
pub(super) const LONG_WORD: usize = 24;
