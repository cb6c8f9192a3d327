//! Tells a secret from the code, prose and placeholders that sit in the same positions.

use super::names::{self, is_in};
use super::random::{self, is_random, is_wordy, pieces};

/// What people write in a secret's place: constants, types, labels, variables, and the defaults of manuals
/// and tests.
const ORDINARY: &str = include_str!("ordinary.txt");

fn is_ordinary(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<foldhash::HashSet<&str>> = std::sync::LazyLock::new(|| {
        ORDINARY.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
    });
    let word = word.to_lowercase();
    // `testpass` and `changeme` are two words.
    let is_two =
        |at: usize| word.split_at_checked(at).is_some_and(|(a, b)| WORDS.contains(a) && WORDS.contains(b));
    word.len() <= 24 && (WORDS.contains(&*word) || (2..word.len()).any(is_two))
}

/// A shorter word may be there by chance.
pub(super) fn has_ordinary_word(value: &str) -> bool {
    pieces(value).any(|word| word.len() >= 3 && is_ordinary(word))
}

/// Whether this stands where a secret would, without being one.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_filler = |piece: &str| {
        is_ordinary(piece)
            || piece.len() == 1
            || "1234567890".starts_with(piece)
            || piece.bytes().all(|byte| byte == b'x' || byte == b'X')
    };
    let is_stock = is_ordinary(value)
        || value.chars().all(|c| c.is_ascii_alphanumeric() || " -_.!/:?,".contains(c))
            && value.contains(|c: char| c.is_ascii_alphabetic())
            && pieces(value).all(is_filler)
            && (has_ordinary_word(value) || !is_random(value));
    is_stock
        || is_reference(value)
        || ["...", "…", "***", "•••", "<REDACTED", super::MARKER].iter().any(|sign| value.contains(sign))
        || value.chars().all(|c| !c.is_alphanumeric() || "xX".contains(c))
        || pieces(value).any(|word| {
            is_in("example placeholder changeme replace dummy sample redacted", word)
                // Words this short turn up by chance.
                || is_in("your fake todo", word) && !random::is_mixed_jumble(value)
        })
        || value.len() >= 12 && !is_generated(value)
}

/// A variable or a template, in any language's spelling, or the place where the secret is kept.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || "_->:.[]".contains(c)) && !is_random(name)
    };
    let is_between = |open: &str, close: &str| {
        value.strip_prefix(open).is_some_and(|rest| {
            !is_random(rest.trim_end_matches(close)) || rest.ends_with(close) && open != close
        })
    };
    ["${", "{{", "#{", "$(", "%(", "<%", "\\("].iter().any(|open| {
        value.split_once(open).is_some_and(|(_, rest)| !is_random(rest) || rest.contains(['}', ')', '>']))
    }) || ["$", "@", ":", "&", "*", "!"].iter().any(|sign| {
        value.strip_prefix(sign).is_some_and(|name| {
            is_name(name)
                && (is_wordy(name) || !name.contains(|c: char| c.is_ascii_digit()) || name.len() <= 2)
        })
    }) || [("<", ">"), ("{", "}"), ("[", "]"), ("(", ")"), ("%", "%"), ("__", "__")]
        .iter()
        .any(|(open, close)| is_between(open, close))
        || value.starts_with(['|', '>']) && !is_random(value)
        || ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !is_random(value)
        || [
            "arn:",
            "op://",
            "vault:",
            "env:",
            "file:",
            "ENC[",
            "ENC(",
            "secretref:",
            "ref+",
            "projects/",
            "keyring:",
            "ssm:",
            "classpath:",
        ]
        .iter()
        .any(|start| value.starts_with(start))
}

/// Whether a token in a provider's format is real, rather than `sk-xxxxxxxx…` in its manual.
pub(super) fn is_generated(token: &str) -> bool {
    !token.contains("EXAMPLE")
        && !random::is_counted(token)
        && !token.bytes().rev().take(12).all(|byte| matches!(byte, b'x' | b'X' | b'0' | b'.' | b'-' | b'_'))
}

/// Whether this may be made by a machine. It asks less than [`is_random`], for where a name says the rest.
pub(super) fn is_opaque(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let is_mixed = count(u8::is_ascii_digit) >= 2 && count(u8::is_ascii_alphabetic) >= 2;
    value.len() >= 8
        && value.is_ascii()
        && !value.contains("://")
        && !is_version(value)
        && (is_random(value)
            || random::is_uuid(value)
            || is_mixed && !is_technical(value) && !is_ordinary_name(value))
}

/// Only letters, and not so many that they must be random.
pub(super) fn is_word(value: &str) -> bool {
    value.chars().all(char::is_alphabetic) && !is_random(value)
}

/// `GreenHeronLake`, but not `AccessTokenResponse`.
pub(super) fn is_joined_words(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && value.starts_with(char::is_uppercase)
        && pieces(value).filter(|word| word.len() >= 3).count() >= 2
        && !has_ordinary_word(value)
}

/// Words that are not in English, maybe with their letters escaped as in `\u8A8D\u8A3C`.
pub(super) fn is_translation(value: &str) -> bool {
    let mut parts = value.split("\\u");
    let is_text = |part: &str| !part.contains(|c: char| c.is_ascii_digit()) && !is_random(part);
    let is_foreign = |part: &str| part.get(..4).is_some_and(|code| random::is_hex(code) && code >= "0080");
    (!value.is_ascii() || parts.clone().skip(1).any(is_foreign))
        && parts.next().is_some_and(is_text)
        && parts.all(|part| is_text(part.get(4..).unwrap_or_default()))
}

/// Words with punctuation or capitals between them, one of which says that it is no password: `auth/reset`,
/// `#password`, `required|min:8`, `hashed_pw2`.
pub(super) fn is_ordinary_name(value: &str) -> bool {
    let is_year = |piece: &str| piece.len() == 4 && piece.starts_with("20");
    let is_dressed = value.ends_with(['!', '#', '$', '@', '*'])
        || pieces(value).any(is_year)
        || pieces(value).count() == 2
            && value.ends_with(|c: char| c.is_ascii_digit())
            && !names::mentions_secret(value);
    has_ordinary_word(value) && !is_random(value) && !is_dressed
}

/// `5.0.0-beta.25`, `^4.24`, `v2`, `workspace:*`.
pub(super) fn is_version(value: &str) -> bool {
    let number = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let mut parts = number.split(['.', '-', '+', '(', ' ', ',']);
    let is_number = |part: Option<&str>| {
        part.is_some_and(|it| {
            (1..=4).contains(&it.len())
                && it.bytes().all(|byte| byte.is_ascii_digit() || b"x*".contains(&byte))
        })
    };
    number.contains('.') && is_number(parts.next()) && is_number(parts.next())
        || ["workspace:", "npm:", "catalog:", "link:", "github:", "sha256:", "sha512-", "sha256-", "h1:"]
            .iter()
            .any(|start| value.starts_with(start))
}

/// `request.form.password`, `user?.token`.
pub(super) fn is_attribute(value: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || "_$#".contains(c))
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_?!$#".contains(c))
            && !(part.len() >= 12 && is_random(part))
    };
    value.contains('.') && value.split('.').all(is_name)
}

/// An expression or a type, and not a password that has a bracket in it.
pub(super) fn is_code(value: &str) -> bool {
    let has_operator = value.contains(['(', '[', '<', '{', '|'])
        || ["::", "->", "=>", "&&", "==", "?."]
            .iter()
            .any(|operator| value.trim_end_matches('=').contains(operator))
        || value.starts_with(['&', '*', '!', '@', ':', '\\']);
    is_attribute(value) || has_operator && !has_stray_bracket(value)
}

/// Whether a bracket stands where code would not put it.
fn has_stray_bracket(value: &str) -> bool {
    let is_stray = |after: &str| {
        after.starts_with(|c: char| c.is_ascii_alphanumeric() || "#$%^@~_".contains(c)) || after == "!"
    };
    value.split([')', ']']).skip(1).any(is_stray)
}

/// `Uint8Array`, `sha256_digest`: a name whose only digits are those of well-known terms.
pub(super) fn is_technical(value: &str) -> bool {
    const SIZED: &str = "int uint float bytes base utf sha aes rsa tls win crc hash hs rs es ps u i f b";
    const SIZES: &str = "8 12 13 16 32 58 64 128 192 224 256 384 512 2048 4096";
    const TERMS: &str = "sha1 sha2 sha3 md5 oauth1 oauth2 auth0 auth1 auth2 argon2 pbkdf2 blake2 blake3 ed25519 x25519 x509 p256 \
        p384 pkcs1 pkcs8 pkcs11 pkcs12 ec2 s3 http2 v1 v2 v3 v4 k8 i18 secp256 k1 chacha20 poly1305 erc20";
    let all: Vec<&str> = pieces(value).collect();
    let is_number = |piece: &&str| piece.starts_with(|c: char| c.is_ascii_digit());
    let is_term =
        |pair: &[&str]| is_in(SIZED, pair[0]) && is_in(SIZES, pair[1]) || is_in(TERMS, &pair.concat());
    all.iter().any(is_number)
        && !all.first().is_some_and(is_number)
        && all.windows(2).filter(|pair| is_number(&pair[1])).all(is_term)
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        && all.len() * 2 <= value.len()
        && !random::is_scrambled(value)
}

/// `blue-500`, `postgres-credentials`: words and small numbers, joined.
pub(super) fn is_slug(value: &str) -> bool {
    let is_part = |part: &str| {
        is_word(part) && !part.contains(char::is_uppercase)
            || part.len() <= 3 && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    value.contains(['-', '.']) && value.split(['-', '.']).all(is_part)
}

/// Whether a text that holds this value could only mean the secret. `swordfish`, `postgres15` and
/// `test-key-1234` could be anything.
pub(super) fn is_distinctive(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.bytes().any(|byte| test(&byte));
    let is_dressed_word = || {
        has(u8::is_ascii_digit)
            && has(u8::is_ascii_alphabetic)
            && value.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%^&*@+?".contains(c))
            && !has_ordinary_word(value)
    };
    value.len() >= 8
        && (is_random(value) || random::is_uuid(value) || is_dressed_word())
        && !is_technical(value)
}

/// The same where a name says that it is a password, which may come in groups as `Hq4-Zt9-Mw2x` does.
pub(super) fn may_be_password(value: &str) -> bool {
    let is_grouped = || {
        random::has_both_cases(value)
            && !is_technical(value)
            && is_distinctive(&value.replace(['-', '_'], ""))
    };
    is_distinctive(value) || value.contains(['-', '_']) && is_grouped()
}

/// The same for a value that is known to be a secret, which may also be letters alone or a long phrase.
pub(super) fn is_unmistakable(secret: &str) -> bool {
    let has_letters = || secret.contains(|c: char| c.is_ascii_alphabetic());
    let is_jumble = || secret.len() >= 10 && !is_wordy(secret) && !random::is_counted(secret);
    let is_phrase = || secret.len() >= 16 && !has_ordinary_word(secret);
    may_be_password(secret) || (is_jumble() || is_phrase()) && has_letters() && !is_technical(secret)
}
