//! Judges a value by the name that it is given to.

use super::names::{self, SecretKind, is_in};
use super::random::{self, is_random, pieces};
use super::values::{
    is_attribute, is_code, is_distinctive, is_joined_words, is_opaque, is_ordinary_name, is_placeholder,
    is_slug, is_technical, is_translation, is_version, is_word, may_be_password,
};

/// `name = value`, `name: value` or `--name value`, where the name is like that of a secret.
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    /// With its surrounding spaces. Only spaces, for a flag.
    pub operator: &'a str,
    pub is_quoted: bool,
    pub value: &'a str,
    /// Some of the text before the name, and after the value.
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Assignment<'a> {
    /// For a value that cannot be an expression.
    pub fn literal(name: &'a str, value: &'a str) -> Self {
        Self { name, operator: ":", is_quoted: true, value, before: "", after: "" }
    }

    pub fn holds_secret(&self) -> bool {
        let Some(holds) = names::holds(self.name) else { return false };
        let value = self.value;
        value.len() >= 4
            && self.fits(holds)
            && !(is_placeholder(value)
                || is_version(value)
                || is_translation(value)
                || self.is_other_syntax())
    }

    /// Whether the value is what such a name would hold.
    fn fits(&self, holds: SecretKind) -> bool {
        let value = self.value;
        let is_prose = self.operator.trim().is_empty() && !self.name.starts_with('-') && !self.is_directive();
        match holds {
            _ if value.contains(' ') => {
                holds >= SecretKind::PasswordOrOther && !is_prose && self.is_phrase(holds)
            }
            _ if value.contains("://") => false,
            _ if !self.is_quoted && !self.is_verbatim() && is_code(value) && !self.is_random_line() => false,
            SecretKind::Perhaps => !is_prose && self.is_random_enough(),
            SecretKind::Token if is_prose => {
                value.len() >= 20 && is_random(value) && !random::is_hex(value)
                    || self.name.contains('_') && value.len() >= 32 && is_random(value)
            }
            SecretKind::Token => {
                is_opaque(value)
                    && !self.names_something_else()
                    && (self.is_literal()
                        || is_random(value)
                        || random::is_uuid(value)
                        || self.is_labelled() && may_be_password(value))
            }
            _ if is_prose => holds == SecretKind::Password && may_be_password(value) && !is_code(value),
            SecretKind::PasswordOrOther => may_be_password(value) && (self.is_literal() || is_random(value)),
            SecretKind::Password => self.is_password(),
        }
    }

    fn is_password(&self) -> bool {
        let value = self.value;
        let is_constant = value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let is_pattern = value.starts_with('^') && value.contains(['[', '\\', '(']);
        // Where no name can stand, a short word or a term among other letters is there by chance.
        let is_chance = (self.is_quoted || self.is_verbatim()) && random::is_mixed_jumble(value);
        if is_constant
            || is_pattern
            || !is_chance && (is_technical(value) || is_ordinary_name(value))
            || self.names_something_else()
        {
            return false;
        }
        let is_capitalised = is_word(value) && value.starts_with(char::is_uppercase);
        let is_name =
            value.chars().all(|c| c.is_ascii_alphabetic() || "_-?!".contains(c)) && !is_random(value);
        match () {
            // A label in some language, or a type.
            _ if is_capitalised && !self.is_verbatim() => {
                let is_chosen =
                    is_joined_words(value) || random::is_mixed_jumble(value) || names::is_login(self.name);
                let is_assigned =
                    self.is_quoted && self.operator.contains('=') && !self.operator.contains('>');
                is_chosen && self.is_literal() || is_assigned && !names::is_variable(self.name)
            }
            _ if self.is_quoted || self.is_verbatim() && !is_name || is_random(value) => true,
            _ if self.name.starts_with('-') => !is_word(value) || self.operator == "=",
            _ if self.is_verbatim() => true,
            _ if is_name && value.matches('-').count() >= 2 && self.is_labelled() => true,
            _ if is_name => value.len() >= 6 && !value.contains('_') && self.is_setting(),
            _ => self.is_setting() || may_be_password(value) && !self.is_argument(),
        }
    }

    /// For a name that says little. Hashes and ids have such names too.
    fn is_random_enough(&self) -> bool {
        let (value, is_variable) = (self.value, names::is_variable(self.name));
        let is_alone = pieces(self.name).count() == 1;
        let is_parameter = self.before.ends_with(['?', '&']) && self.operator == "=";
        let is_id = random::is_hex(value)
            || random::is_uuid(value)
            || !value.contains(char::is_uppercase)
            || value.contains(['.', ':'])
            || value.starts_with("0x");
        is_random(value)
            && value.len() >= if is_variable { 8 } else { 16 }
            && !self.names_something_else()
            && (self.is_literal() || value.len() >= 20)
            && (is_parameter
                || !is_alone && (is_variable || !random::is_uuid(value))
                || is_alone && !is_id && value.len() >= 20)
    }

    /// Words that were chosen as a secret, and not a label or a message about one.
    fn is_phrase(&self, holds: SecretKind) -> bool {
        const PROSE: &str = "a an the is are be not no to of for in or and if with you your must should can cannot \
            too at least enter required invalid wrong missing empty string characters from this that as by on it";
        let (value, mut words) = (self.value, self.value.split(' '));
        let is_plain = value.starts_with(|c: char| c.is_ascii_lowercase())
            && value.chars().all(|c| c.is_ascii_alphanumeric() || " -_!".contains(c))
            && words.clone().count() >= 3
            && !words.clone().any(|word| is_in(PROSE, word));
        let is_seed = words.clone().count() >= 12
            && value.chars().all(|c| c.is_ascii_lowercase() || c == ' ')
            && words.clone().all(|word| word.len() >= 3)
            && words.clone().filter(|word| is_in(PROSE, word)).count() <= 1;
        value.starts_with(char::is_alphanumeric)
            && !value.ends_with(' ')
            && (is_seed
                || !names::mentions_secret(value)
                    && (is_plain && holds == SecretKind::Password
                        || words.any(|word| !is_code(word) && is_random(word))))
            || !value.contains("  ") && value.len() == 64 && pieces(value).count() >= 20
    }

    /// The value is a branch of `a ? b : c`, or what stands between two strings that are being joined.
    fn is_other_syntax(&self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        let is_branch = self.operator.starts_with(' ') && self.operator.trim() == ":" && line.contains(" ? ");
        let is_joined = self.is_quoted
            && (self.value.starts_with([' ', ',', ')', ';'])
                || ['+', '.']
                    .iter()
                    .any(|sign| self.value.starts_with(*sign) && self.value.ends_with(*sign)));
        // `src/password:42:` from grep, `auth::token`, an image's tag, and the end of an AWS resource's name.
        let is_place = self.operator == ":"
            && !self.is_quoted
            && (self.value.starts_with(':')
                || self.before.ends_with('/')
                || line.ends_with(':') && line.contains("arn:"));
        is_branch || is_joined || is_place || self.is_minified(line)
    }

    /// With no spaces to end it, the value runs on into the code that follows.
    fn is_minified(&self, line: &str) -> bool {
        const LONG_LINE: usize = 200;
        let Some((first, _)) = self.value.split_once([',', ';', '(', '}']) else { return false };
        let is_constant_field = self.operator == ":" && line.ends_with([',', '{']) && is_placeholder(first);
        // A long line may also hold a connection string, whose password may be any word.
        let is_expression = line.len() >= LONG_LINE
            && line.contains(['(', '{'])
            && !line.ends_with(['"', '\'', ' '])
            && !is_distinctive(first)
            && (is_attribute(first) || names::holds(self.name) <= Some(SecretKind::Token));
        !self.is_quoted && (is_constant_field || is_expression)
    }

    /// A colour, a stored secret, an address on a blockchain, or a path.
    fn names_something_else(&self) -> bool {
        let (name, value) = (self.name, self.value);
        let is_stored = ["-credentials", "-creds", "-tls", "-cert"].iter().any(|end| value.ends_with(end));
        let is_step = value.ends_with(|c: char| c.is_ascii_digit());
        let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
        is_slug(value) && (is_step && names::may_be_other_token(name) || is_stored)
            || name.starts_with("--") && self.operator == ":" && value.starts_with('#')
            || value.starts_with("0x") && value.len() <= 42 && random::is_hex(value)
            || ["pk_live_", "pk_test_", "ssh-", "AAAAB3Nza", "AAAAC3Nza", "phc_", "pk."]
                .iter()
                .any(|start| value.starts_with(start))
            || is_in(
                "pem key crt json txt p12 pfx jks js ts py rs go png jpg svg html yml yaml md",
                extension,
            )
    }

    fn is_literal(&self) -> bool {
        self.is_quoted || self.is_verbatim() || self.is_setting()
    }

    /// `NAME=value` in a shell or a dotenv file, a flag, or a part of a URL or a connection string.
    fn is_verbatim(&self) -> bool {
        let value = self.value;
        let is_call = value.split_once(['(', '[']).is_some_and(|(callee, rest)| {
            let is_left_open = !rest.is_empty() && !rest.contains([')', ']']) && self.ends_line();
            is_code(value) && !is_left_open && !is_random(callee) && !is_random(rest)
        });
        let is_member = is_attribute(value) && is_ordinary_name(value);
        let is_shell = names::is_variable(self.name) || self.name.starts_with('-');
        !self.is_quoted
            && (self.operator == "=" && (is_shell || self.before.ends_with(['?', '&', ';']))
                || self.is_directive())
            && !is_call
            && !is_member
    }

    /// `requirepass value`, `ENV NAME value`, or `password value` in `.netrc`.
    fn is_directive(&self) -> bool {
        let word_before = self.before.split_whitespace().next_back().unwrap_or_default();
        let is_set =
            is_in("env arg set setx setenv define #define -x -gx -g", word_before) && self.name.contains('_');
        let is_login = self.before.contains("machine ")
            && self.before.rsplit("machine ").next().is_some_and(|entry| entry.contains("login "));
        self.operator.trim().is_empty()
            && (is_set
                || is_login
                || self.starts_line()
                    && self.ends_line()
                    && (self.is_quoted || !is_word(self.value.trim_end_matches('.')))
                    && !is_code(self.value)
                || self.before.ends_with(':') && self.is_quoted)
    }

    /// Whether this is a whole line of a configuration file, rather than of a program.
    fn is_setting(&self) -> bool {
        let previous =
            self.before.rsplit('\n').skip(1).map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
        let next =
            self.after.lines().skip(1).map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
        let is_code_line = |line: &str| line.ends_with([',', ';', '(', '{', ')']) && !line.starts_with('#');
        let is_used_again = self.before.contains(self.value) || self.after.contains(self.value);
        self.starts_line()
            && self.ends_line()
            && !["self.", "this.", "cls."].iter().any(|start| self.name.starts_with(start))
            && !is_code_line(previous)
            && !next.starts_with([')', '}'])
            && (!is_word(self.value) || !is_code_line(next) && !is_used_again)
    }

    /// Whether this is a whole line such as `Temporary password: …`, with only words before the name.
    fn is_labelled(&self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        self.operator.trim() == ":" && self.ends_line() && !line.contains(['(', '{', ',', '.', '=', '/', '`'])
    }

    /// A random password in a file of settings may have a bracket in it.
    fn is_random_line(&self) -> bool {
        is_random(self.value) && !self.value.contains(['.', ')']) && self.is_setting()
    }

    fn is_argument(&self) -> bool {
        self.after.starts_with([',', ')', ';']) && !self.name.starts_with('-')
    }

    /// Only a list's dash, a diff's sign or a line's number may come first.
    fn starts_line(&self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        !line.contains(|c: char| c.is_alphabetic() || "({[,.".contains(c))
    }

    fn ends_line(&self) -> bool {
        let rest = self.after.trim_start_matches(['"', '\'']).trim_start_matches([' ', '\t']);
        rest.is_empty() || rest.starts_with(['\n', '\r', '#']) || rest.starts_with("\\n")
    }
}

/// Whether a field of a tool's input is a secret as a whole.
pub(super) fn is_secret_field(name: &str, value: &str) -> bool {
    if name.eq_ignore_ascii_case("authorization") || name.eq_ignore_ascii_case("cookie") {
        return value.len() >= 12 && !value.contains(super::MARKER) && !value.contains(['$', '{', '<']);
    }
    !value.contains('\n') && Assignment { operator: "=", ..Assignment::literal(name, value) }.holds_secret()
}
