//! Judges a value by the name that it is given to.

use super::names::{self, Holds};
use super::values::{
    ends_line, is_attribute, is_code, is_distinctive, is_identifier, is_opaque, is_placeholder, is_slug,
    is_technical, is_word,
};

/// `name = value`, `name: value` or `--name value`, where the name is like that of a secret.
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    /// With its surrounding spaces. Only spaces, for a flag.
    pub operator: &'a str,
    pub is_quoted: bool,
    pub value: &'a str,
    /// The rest of the text.
    pub after: &'a str,
}

impl Assignment<'_> {
    pub fn holds_secret(&self) -> bool {
        let Some(holds) = names::holds(self.name) else { return false };
        let value = self.value;
        if is_placeholder(value) || value.len() < 4 || value.eq_ignore_ascii_case(self.name) {
            return false;
        }
        let is_flag = self.name.starts_with("--");
        let is_variable = names::is_variable(self.name);
        if holds == Holds::Perhaps && (!is_distinctive(value) || is_code(value)) || self.is_reference() {
            return false;
        }
        match (self.operator.trim(), self.is_quoted) {
            // Prose, unless it is a flag, or `password x` as `.netrc` and people write it.
            ("", _) if !is_flag => {
                names::by_ending(self.name) == Some(Holds::Password)
                    && is_opaque(value)
                    && !is_code(value)
                    && !value.contains(' ')
                    || self.name.contains('_') && value.len() >= 32 && is_opaque(value) && !is_code(value)
            }
            ("", false) => !value.starts_with('-') && !is_word(value),
            // A sentence is a label or a message, unless a variable or a passphrase is set to it.
            (_, true) if value.contains(' ') => {
                holds == Holds::Password
                    && !value.starts_with(' ')
                    && (is_variable
                        || self.operator.contains('=') && !value.ends_with([' ', '.', ':'])
                        || self.operator.contains(':') && is_passphrase(value))
            }
            (_, true) => holds == Holds::Password && !names_a_secret(value) || is_token(value, is_variable),
            // `NAME=value` in a shell or a dotenv file is never an expression.
            _ if self.operator == "=" && (is_variable || is_flag) && !self.is_call() => {
                !is_attribute(value) && (holds == Holds::Password || is_token(value, true))
            }
            _ if is_code(value) => {
                holds == Holds::Password
                    && self.is_setting()
                    && value.contains(|c: char| c.is_ascii_digit())
                    && has_stray_bracket(value)
            }
            _ if is_technical(value) => false,
            _ if holds == Holds::Token => is_opaque(value),
            _ => !is_identifier(value) && (self.is_setting() || !is_word(value)),
        }
    }

    /// Whether this is a whole line of a configuration file.
    fn is_setting(&self) -> bool {
        ends_line(self.after) && (self.operator.trim() == ":" || self.operator == "=")
    }

    /// Whether the value names something: a colour, a stored secret, or a twin of the variable.
    fn is_reference(&self) -> bool {
        let (name, value) = (self.name, self.value);
        let is_stored = ["-credentials", "-creds", "-tls", "-cert"].iter().any(|end| value.ends_with(end));
        let is_step = value.ends_with(|c: char| c.is_ascii_digit());
        let is_twin = || names::by_ending(name).is_none() && names::holds(value).is_some();
        is_slug(value) && (is_step && names::may_be_other_token(name) || is_stored && name.ends_with("ecret"))
            || !self.is_quoted && self.operator.starts_with(' ') && is_twin()
    }

    /// `load(name)` or `args[1]`, and not a password that has a bracket in it.
    fn is_call(&self) -> bool {
        let Some((callee, rest)) = self.value.split_once(['(', '[']) else { return false };
        let is_callee = callee.chars().all(|c| c.is_ascii_alphanumeric() || "_.:$!?->".contains(c));
        let is_left_open = !rest.is_empty() && !rest.contains([')', ']']) && ends_line(self.after);
        let is_random = |part: &str| !is_code(part) && is_distinctive(part);
        is_callee && !is_left_open && !has_stray_bracket(self.value) && !is_random(callee) && !is_random(rest)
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

fn is_token(value: &str, is_variable: bool) -> bool {
    is_opaque(value) || is_variable && value.len() >= 16 && !names_a_secret(value) && !value.contains('/')
}

/// `"db_password"`, `"OPENAI_API_KEY"`: the name of a secret and not its value.
fn names_a_secret(value: &str) -> bool {
    let is_constant = value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    is_constant
        || value.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c))
            && names::by_ending(value).is_some()
}

/// Words that were chosen as a secret, and not a label or a message about one.
fn is_passphrase(value: &str) -> bool {
    const PROSE: &str = "a an the is are be not no to of for in or and if with you must should can cannot too \
        at least enter required invalid wrong missing empty string characters";
    let is_prose = |word: &str| {
        PROSE.split(' ').any(|listed| listed == word) || word.contains("pass") || word.contains("secret")
    };
    let is_plain = value.starts_with(|c: char| c.is_ascii_lowercase())
        && value.chars().all(|c| c.is_ascii_alphanumeric() || " -_!".contains(c))
        && !value.split(' ').any(is_prose);
    value.starts_with(char::is_alphanumeric)
        && !value.ends_with(' ')
        && (is_plain || value.split(' ').any(|word| !is_code(word) && is_distinctive(word)))
}

/// Whether a closing bracket is followed by something that code would not put there.
fn has_stray_bracket(value: &str) -> bool {
    let is_stray =
        |after: &str| after.starts_with(|c: char| c.is_ascii_alphanumeric() || "!#$%^@~_".contains(c));
    value.split([')', ']']).skip(1).any(is_stray)
}
