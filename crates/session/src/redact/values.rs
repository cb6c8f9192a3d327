//! Tells a secret from the code, prose and placeholders that sit in the same positions.

/// `name = value`, `name: value` or `--name value`, where the name ends like that of a secret.
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    /// With its surrounding spaces. Only spaces, for a flag.
    pub operator: &'a str,
    pub is_quoted: bool,
    pub value: &'a str,
    /// The rest of the text.
    pub after: &'a str,
}

/// What a name promises about its value.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// Chosen by a person, so it may look like any word.
    Password,
    /// Made by a machine, so it looks random.
    Token,
}

impl Assignment<'_> {
    pub fn holds_secret(&self) -> bool {
        let Some(holds) = holds(self.name) else { return false };
        let value = self.value;
        if is_placeholder(value) || value.len() < 4 || value.eq_ignore_ascii_case(self.name) {
            return false;
        }
        let is_flag = self.name.starts_with("--");
        let is_variable = !self.name.contains(|c: char| c.is_ascii_lowercase());
        match (self.operator.trim(), self.is_quoted) {
            // Prose, unless it is a flag, or `password x` as `.netrc` and people write it.
            ("", _) if !is_flag => {
                holds == Holds::Password && is_opaque(value) && !is_code(value) && !value.contains(' ')
                    || self.name.contains('_') && value.len() >= 32 && is_opaque(value) && !is_code(value)
            }
            ("", false) => !value.starts_with('-') && !is_word(value),
            // A sentence is a label or a message, unless a variable or a passphrase is set to it.
            (_, true) if value.contains(' ') => {
                holds == Holds::Password
                    && !value.starts_with(' ')
                    && (is_variable || self.operator.contains('=') && !value.ends_with([' ', '.', ':']))
            }
            (_, true) => holds == Holds::Password && !names_a_secret(value) || is_token(value, is_variable),
            // `NAME=value` in a shell or a dotenv file is never an expression.
            _ if self.operator == "=" && (is_variable || is_flag) && !value.contains(['(', '[']) => {
                !is_attribute(value) && (holds == Holds::Password || is_token(value, true))
            }
            _ if is_code(value) => false,
            _ if holds == Holds::Token => is_opaque(value),
            (operator, false) => {
                let ends_line = self.after.is_empty() || self.after.starts_with(['\n', '\r']);
                let is_setting =
                    ends_line && (operator == ":" || self.operator == "=") && !is_identifier(value);
                is_setting || !is_word(value) && !is_identifier(value)
            }
        }
    }
}

/// Whether a field of a tool's input is a secret as a whole.
pub(super) fn is_secret_field(name: &str, value: &str) -> bool {
    if name.eq_ignore_ascii_case("authorization") || name.eq_ignore_ascii_case("cookie") {
        return value.len() >= 12 && !value.contains(super::MARKER) && !value.contains(['$', '{', '<']);
    }
    let assignment = Assignment { name, operator: "=", is_quoted: true, value, after: "" };
    !value.contains(super::MARKER) && assignment.holds_secret()
}

/// The unquoted value that `text` starts with, without the punctuation or parameter after it.
pub(super) fn bare_value(text: &str) -> &str {
    let starts_parameter = |at: usize| {
        let rest = &text[at + 1..];
        let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        after_name.len() < rest.len() && after_name.starts_with('=')
    };
    let is_end = |(at, c): &(usize, char)| {
        c.is_whitespace() || "\"'`\\，。；".contains(*c) || ("&;,".contains(*c) && starts_parameter(*at))
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches([',', ';', ')', '}', ']', '.', ':'])
}

fn holds(name: &str) -> Option<Holds> {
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
    const NOT_SECRET: [&str; 8] =
        ["page", "next", "continuation", "cancellation", "sync", "eos", "bos", "pad"];

    let lower = name.to_ascii_lowercase();
    let stem = |ending: &str| lower.strip_suffix(ending).map(|stem| stem.trim_end_matches(['_', '-', '.']));
    let is_last_word = |word: &str| lower.strip_suffix(word).is_some_and(|stem| stem.ends_with(['_', '-']));
    if ["password", "passwd", "passphrase", "secret"].iter().any(|ending| lower.ends_with(ending))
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
    let has_random_case = value.len() >= 20 && upper * 3 >= value.len() && lower * 4 >= value.len();
    value.len() >= 8 && !value.contains("://") && value.is_ascii() && (is_mixed || has_random_case)
}

/// Only letters, and not so many that they must be random.
pub(super) fn is_word(value: &str) -> bool {
    value.len() < 16 && value.chars().all(char::is_alphabetic)
}

fn is_token(value: &str, is_variable: bool) -> bool {
    is_opaque(value) || is_variable && value.len() >= 16 && !names_a_secret(value) && !value.contains('/')
}

/// `"db_password"`, `"OPENAI_API_KEY"`: the name of a secret and not its value.
fn names_a_secret(value: &str) -> bool {
    let is_constant = value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    is_constant
        || value.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c)) && holds(value).is_some()
}

/// A type or variable, as code would put after `password:`.
fn is_identifier(value: &str) -> bool {
    const TYPES: [&str; 9] =
        ["str", "string", "bool", "boolean", "bytes", "text", "number", "any", "unknown"];
    let is_name = value.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    TYPES.contains(&value) || is_name && value.contains(|c: char| c == '_' || c.is_ascii_uppercase())
}

fn is_attribute(value: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_?!".contains(c))
            && part.bytes().filter(u8::is_ascii_digit).count() <= 2
    };
    value.contains('.') && value.split('.').all(is_name)
}

fn is_code(value: &str) -> bool {
    value.contains(['(', '[', '<', '{', '|'])
        || value.contains("::")
        || value.contains("->")
        || value.starts_with(['&', '*', '!', '@', ':'])
        || is_attribute(value)
}
