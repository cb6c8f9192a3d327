//! What a name promises about its value.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    /// Chosen by a person, so it may look like any word.
    Password,
    /// Made by a machine, so it looks random.
    Token,
    /// A secret or a fact about one, so the value has to tell.
    Perhaps,
}

const KEY_KINDS: [&str; 14] = [
    "api",
    "access",
    "secret",
    "private",
    "signing",
    "encryption",
    "master",
    "license",
    "account",
    "auth",
    "client",
    "subscription",
    "service",
    "app",
];

/// After the name of a secret, these say which one it is.
const VARIANTS: &str = "prod production prd dev development stage staging stg test testing qa uat local live \
    sandbox ci old new current previous backup primary secondary default admin root ro rw readonly value \
    plain plaintext raw b64 base64 hex confirm confirmation";

/// After the name of a secret, these make it the name of something else.
const FACTS: &str = "file path dir url uri endpoint host name id ids arn ref type kind length len size count \
    limit ttl timeout expiry expires at header prefix suffix pattern regex format hash digest sha256 \
    fingerprint version address mint program algorithm alg chars alphabet field env var public pub";

/// Also for a name that goes on after the telling word, as `DB_PASSWORD_PROD` and `token2` do.
pub(super) fn holds(name: &str) -> Option<Holds> {
    const LONGEST_SUFFIX: usize = 3;
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let (mut stem, mut is_variant) = (name, true);
    for _ in 0..=LONGEST_SUFFIX {
        if let Some(holds) = by_ending(stem) {
            return if is_variant { Some(holds) } else { is_variable(name).then_some(Holds::Perhaps) };
        }
        let (rest, word) = split_last_word(stem)?;
        if is_in(FACTS, word) {
            return None;
        }
        is_variant &= is_in(VARIANTS, word) || is_number(word.trim_start_matches(['v', 'V']));
        stem = rest;
    }
    None
}

/// `DB_PASSWORD`, as shells and dotenv files write names.
pub(super) fn is_variable(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// `colorToken`, but not `accessToken`: parsers and design systems have tokens too.
pub(super) fn may_be_other_token(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    lower.contains("token") && !is_variable(name) && !KEY_KINDS.iter().any(|kind| lower.contains(kind))
}

/// What the last word of a name promises.
pub(super) fn by_ending(name: &str) -> Option<Holds> {
    const NOT_SECRET: [&str; 8] =
        ["page", "next", "continuation", "cancellation", "sync", "eos", "bos", "pad"];

    let lower = name.to_ascii_lowercase();
    let stem =
        |ending: &str| lower.strip_suffix(ending).map(|stem| stem.trim_end_matches(['_', '-', '.', ' ']));
    let is_last_word = |word: &str| lower.strip_suffix(word).is_some_and(|stem| stem.ends_with(['_', '-']));
    if stem("secret").is_some_and(refers_to_stored_secret) {
        Some(Holds::Perhaps)
    } else if ["password", "passwd", "passphrase", "secret"].iter().any(|ending| lower.ends_with(ending))
        || is_last_word("pwd")
        || (is_last_word("pass")
            && (name.ends_with("PASS") || lower.contains("db") || lower.contains("smtp")))
        || name == "Pwd"
    {
        Some(Holds::Password)
    } else if let Some(stem) = stem("token") {
        (!NOT_SECRET.iter().any(|word| stem.ends_with(word))).then_some(Holds::Token)
    } else if let Some(stem) = stem("key").or(stem("key_base")) {
        let is_variable = name.ends_with("_KEY")
            && !["public", "cache", "primary", "sort"].iter().any(|w| stem.ends_with(w));
        (is_variable || KEY_KINDS.iter().any(|kind| stem.ends_with(kind))).then_some(Holds::Token)
    } else {
        ["credential", "credentials", "auth"]
            .iter()
            .any(|ending| lower.ends_with(ending))
            .then_some(Holds::Token)
    }
}

/// Kubernetes' `existingSecret` and `imagePullSecret` give the name under which a secret is stored.
fn refers_to_stored_secret(stem: &str) -> bool {
    stem.contains("existing")
        || ["tls", "pull", "cert", "credentials"].iter().any(|word| stem.ends_with(word))
}

fn split_last_word(name: &str) -> Option<(&str, &str)> {
    let (rest, last) = name.rsplit_once(['_', '-']).unwrap_or(("", name));
    let letters = last.trim_end_matches(|c: char| c.is_ascii_digit());
    let start = if letters.len() < last.len()
        && by_ending(&name[..name.len() - last.len() + letters.len()]).is_some()
    {
        Some(letters.len())
    } else {
        last.rfind(|c: char| c.is_ascii_uppercase()).filter(|at| *at > 0 && !is_variable(last))
    };
    match start {
        Some(start) => Some(name.split_at(name.len() - last.len() + start)),
        None => (!rest.is_empty()).then_some((rest, last)),
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
