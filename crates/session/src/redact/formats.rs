//! Secrets that have a format of their own, wherever they stand.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::rules::{Rule, token};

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
];

fn has_base64_line(block: &str) -> bool {
    block.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)).any(|run| run.len() >= 24)
}

fn encodes_private_key(base64: &str) -> bool {
    const HEADER_CHARS: usize = 48;
    let header = base64.get(..HEADER_CHARS).and_then(|header| STANDARD.decode(header).ok());
    header.is_some_and(|header| String::from_utf8_lossy(&header).contains("PRIVATE KEY"))
}
