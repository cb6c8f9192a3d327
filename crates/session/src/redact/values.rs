//! Tells a secret from the code, prose and placeholders that sit in the same positions.

/// Whether this stands where a secret would, without being one.
pub(super) fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 17] = [
        "true",
        "false",
        "null",
        "none",
        "nil",
        "undefined",
        "required",
        "optional",
        "password",
        "pass",
        "secret",
        "token",
        "redacted",
        "hidden",
        "inherit",
        "include",
        "same-origin",
    ];
    let lower = value.to_ascii_lowercase();
    let is_reference = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_alphanumeric() || "_->:".contains(c))
    });
    is_reference
        || value.starts_with(['<', '{', '[', '%', '(', '|', '>'])
        || ["${", "{{", "#{", "...", "…", "***"].iter().any(|sign| value.contains(sign))
        || ["/", "./", "~/"].iter().any(|start| value.starts_with(start) && !is_opaque(value))
        || lower.starts_with("your")
        || lower.chars().all(|c| "x*•.-_".contains(c))
        || (lower.len() >= 12 && !is_generated(value))
        || WORDS.contains(&lower.as_str())
}

/// Whether a token in a provider's format is real, rather than `sk-xxxxxxxx…` in its manual.
pub(super) fn is_generated(token: &str) -> bool {
    !token.bytes().rev().take(12).all(|byte| matches!(byte, b'x' | b'X' | b'.' | b'-' | b'_'))
}

/// Whether this looks made by a machine: letters and digits mixed, or long and in no language.
pub(super) fn is_opaque(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let is_mixed =
        digits >= 2 && upper + lower >= 2 || digits >= 1 && upper >= 3 && lower >= 3 && value.len() >= 16;
    value.len() >= 8 && !value.contains("://") && value.is_ascii() && (is_mixed || has_random_case(value))
}

/// Only letters, and not so many that they must be random.
pub(super) fn is_word(value: &str) -> bool {
    value.len() < 16 && value.chars().all(char::is_alphabetic)
}

/// A type or variable, as code would put after `password:`.
pub(super) fn is_identifier(value: &str) -> bool {
    const TYPES: [&str; 9] =
        ["str", "string", "bool", "boolean", "bytes", "text", "number", "any", "unknown"];
    let is_name = value.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    TYPES.contains(&value) || is_name && value.contains(|c: char| c == '_' || c.is_ascii_uppercase())
}

pub(super) fn is_attribute(value: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_?!".contains(c))
            && part.bytes().filter(u8::is_ascii_digit).count() <= 2
    };
    value.contains('.') && value.split('.').all(is_name)
}

pub(super) fn is_code(value: &str) -> bool {
    value.contains(['(', '[', '<', '{', '|'])
        || value.contains("::")
        || value.contains("->")
        || value.starts_with(['&', '*', '!', '@', ':'])
        || is_attribute(value)
}

/// `Uint8Array`, `sha256_digest`: a name whose only digits are those of well-known terms.
pub(super) fn is_technical(value: &str) -> bool {
    const SIZED: &str = "int uint float bytes base utf sha aes rsa crc hash hs rs es u i f";
    const SIZES: &str = "8 16 32 58 64 128 224 256 384 512 2048 4096";
    const TERMS: &str = "sha1 sha2 sha3 md5 oauth1 oauth2 argon2 pbkdf2 blake2 blake3 ed25519 x25519 x509 p256 \
        pkcs1 pkcs8 pkcs12 ec2 s3 http2 v1 v2 v3 v4";
    let mut rest = value;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let after = rest[start..].trim_start_matches(|c: char| c.is_ascii_digit());
        let (before, term) = (&rest[..start], &rest[..rest.len() - after.len()]);
        let word = last_word(before);
        let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
        if !(is_in(SIZED, word) && is_in(SIZES, &term[start..]) || is_in(TERMS, &term[start - word.len()..]))
        {
            return false;
        }
        rest = after;
    }
    rest.len() < value.len()
        && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !has_random_case(value)
}

/// The end of `fooBar`, `foo_bar` or `fooBAR`.
fn last_word(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let stem = if stem.len() < name.len() {
        stem.strip_suffix(|c: char| c.is_ascii_uppercase()).unwrap_or(stem)
    } else {
        stem.trim_end_matches(|c: char| c.is_ascii_uppercase())
    };
    &name[stem.len()..]
}

/// `blue-500`, `postgres-credentials`: words and small numbers, joined.
pub(super) fn is_slug(value: &str) -> bool {
    let is_part = |part: &str| {
        is_word(part) && !part.contains(char::is_uppercase)
            || part.len() <= 3 && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    value.contains(['-', '.']) && value.split(['-', '.']).all(is_part)
}

/// Whether a text that holds this value could only mean the secret. `postgres15`, `Http2Client` and
/// `test-key-1234` could be anything.
pub(super) fn is_distinctive(value: &str) -> bool {
    let is_random = |part: &str| {
        let numbers = part.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
        let upper = part.bytes().filter(u8::is_ascii_uppercase).count();
        let has_symbol = part.contains(['!', '#', '$', '%', '^', '&', '*', '@', '+']);
        let is_jumbled = upper * 3 >= part.len() && part.bytes().filter(u8::is_ascii_lowercase).count() >= 3;
        part.len() >= 8
            && part.is_ascii()
            && part.contains(|c: char| c.is_ascii_alphabetic())
            && (numbers >= 2 || numbers == 1 && (has_symbol || is_jumbled) || has_random_case(part))
            && !is_technical(part)
    };
    value.split(['-', '_', '.', '/', ':', ' ']).any(is_random)
}

pub(super) fn ends_line(after: &str) -> bool {
    after.is_empty() || after.starts_with(['\n', '\r'])
}

fn has_random_case(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    value.len() >= 20
        && count(u8::is_ascii_uppercase) * 3 >= value.len()
        && count(u8::is_ascii_lowercase) * 4 >= value.len()
}
