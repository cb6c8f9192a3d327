//! Secrets that are known by a name: the ways in which languages tie a name to a value.

use std::ops::Range;

use super::assignment::Assignment;
use super::names::{self, SecretKind};
use super::rule::{Match, Rule};
use super::{random, structures, values};

/// A pattern around the group `name`. Which of these names hold a secret is for [`names`] to say.
macro_rules! around_name {
    ($before:literal, $($after:expr),+) => {
        concat!(
            $before,
            r"(?P<name>[\w.-]*?(?i:(?:api |access |secret |private |license |unseal )key(?: \d)?|(?:seed|recovery) phrase|pass|pw|ps[wk]|secret|token|key|cred|auth",
            r"|mnemonic|phrase|salt|pepper|seed|bearer|jwt|[_-]pat\b|sess(?:ion)?id|appid|kennwort|wachtwoord|senha|contrasena)[\w.-]*)",
            $($after),+
        )
    };
}

/// A pattern for what follows a name that [`names_at`] found. It is far quicker to compile and to run.
macro_rules! after_name {
    ($($after:expr),+) => {
        concat!("^", $($after),+)
    };
}

/// With the letters that some languages put before a string.
macro_rules! quoted {
    () => {
        r#"(?:[bBrRuULN@]|r#)?(?P<quote>\\?["'`])"#
    };
}

macro_rules! quoted_or_bare {
    () => {
        concat!("(?:", quoted!(), r#"|(?P<bare>[^\s"'`\\=]))"#)
    };
}

/// In lower case. No rule below matches a text that has none of these.
pub(super) const WORDS: &[&str] = &[
    "pass",
    "pw",
    "psw",
    "psk",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "mnemonic",
    "phrase",
    "salt",
    "pepper",
    "seed",
    "bearer",
    "jwt",
    "_pat",
    "-pat",
    "sessid",
    "sessionid",
    "appid",
    "kennwort",
    "wachtwoord",
    "senha",
    "contrasena",
];

/// How far a name goes on either side of its telling word.
const REACH: usize = 80;

fn is_part(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-".contains(byte)
}

/// Of the name that goes on at `at`.
pub(super) fn end_of_name(text: &str, at: usize) -> usize {
    at + text[at..].bytes().take(REACH).take_while(is_part).count()
}

/// The names that may hold a secret, in order. `hits` are the places of [`WORDS`].
pub(super) fn names_at(text: &str, hits: &[(usize, &str)]) -> Vec<Range<usize>> {
    let start_of = |at: usize| at - text[..at].bytes().rev().take(REACH).take_while(is_part).count();
    let mut found = Vec::new();
    for &(at, word) in hits {
        let first_words: &[&str] = match word {
            "key" => &["api ", "access ", "secret ", "private ", "license ", "unseal "],
            "phrase" => &["seed ", "recovery "],
            _ => &[],
        };
        let first = first_words.iter().find_map(|first| {
            let start = at.checked_sub(first.len())?;
            text.get(start..at)?.eq_ignore_ascii_case(first).then_some(start)
        });
        let (start, end) = (start_of(first.unwrap_or(at)), at + word.len());
        found.push(start..end_of_name(text, end));
        // `Unseal Key 1`
        if word == "key" && first.is_some() && matches!(text.as_bytes()[end..], [b' ', b'0'..=b'9', ..]) {
            found.push(start..end_of_name(text, end + 2));
        }
    }
    found.sort_by_key(|name| (name.end, name.start));
    found.dedup_by_key(|name| name.end);
    found.retain(|name| {
        !text.as_bytes().get(name.end).is_some_and(is_part) && names::holds(&text[name.clone()]).is_some()
    });
    // In `secret key=…` the name is not `secret`.
    found.sort_by_key(|name| (name.start, std::cmp::Reverse(name.end)));
    found
}

const fn named(
    keywords: &'static [&'static str],
    pattern: &'static str,
    accept: fn(&Match<'_>) -> bool,
) -> Rule {
    Rule { kind: "secret", keywords, pattern, accept }
}

pub(super) const RULES: &[Rule] = &[
    // `name = value`, `name: Type = value`, `name[] = value`, `--name value`
    named(
        WORDS,
        after_name!(
            r#"\\?["']?(?:\[\d*\]|\])?(?:: ?(?:&?'?[\w?]+ ?){1,2}| (?i:as )?(?i:string) )??(?P<op>[ \t]*(?::=|=>|<-|\?=|[:=]|\xEF\xBC\x9A)[ \t]*|[ \t]+)"#,
            quoted_or_bare!()
        ),
        |found| assignment(found, found.group("op")).holds_secret(),
    ),
    // `name: Type = "value"`
    named(WORDS, after_name!(r#": ?(?:&?'?[\w?]+ ?){1,2}= *"#, quoted!()), |found| {
        assignment(found, "=").holds_secret()
    }),
    // `name: NAME` and then `value: …`, maybe with a line number or a type between them
    named(
        &["value"],
        around_name!(
            r#"(?i:name|key)\\?["']? *[:=] *\\?["']?(?:/[\w/.-]*/)?"#,
            r#"(?:[^A-Za-z{}]|\\n|Type[": ]+\w+|[Pp]ermissions[": ]+\w+){1,80}(?:Parameter)?(?i:value)\\?["']? *[:=] *"#,
            quoted_or_bare!()
        ),
        |found| {
            let is_yaml = found.group("quote").is_empty() && found.after().starts_with(['\n', '\r'])
                || found.after().is_empty();
            Assignment { is_quoted: is_yaml || !found.group("quote").is_empty(), ..assignment(found, ":") }
                .holds_secret()
        },
    ),
    // `"name": { … "value": … }`, and Terraform's `variable "name" { … default = … }`
    named(
        &["value", "default"],
        around_name!("\"", r#"":? *\{[^{}]{0,200}?\b(?:value|default)"? *[:=] *"#, quoted!()),
        |found| literal(found).holds_secret(),
    ),
    // `define('NAME', '…')`, `getenv("NAME", "…")`, `fill("#name", "…")`
    named(
        &["(\"", "('", "(\\\"", "( '", "( \"", "(\n"],
        around_name!(r#"(?P<callee>[\w.]*)\(\s*\\?["']#?"#, r#"\\?["'],\s*(?:default ?[=:] ?)?"#, quoted!()),
        |found| {
            (sets_or_looks_up(found.group("callee")) || values::is_distinctive(found.secret()))
                && literal(found).holds_secret()
        },
    ),
    // `setName("…")`, `.name("…")`
    named(&["(\"", "('", "(b'", "(b\""], after_name!(r"\(", quoted!()), |found| {
        let mut words = random::pieces(found.group("name").rsplit('.').next().unwrap_or_default());
        let sets = matches!(
            (words.next(), words.next()),
            (Some(_), None) | (Some("set" | "Set" | "with" | "With" | "api"), _)
        );
        sets && values::is_distinctive(found.secret()) && literal(found).holds_secret()
    }),
    // `env.NAME || "…"`
    named(
        &["|| \"", "|| '", "?? \"", "?? '", " or \"", " or '", "?: \"", "?: '"],
        after_name!(r#"(?:["'][)\]])? (?:\|\||\?\?|\?:|or) "#, quoted!()),
        |found| {
            found.group("name").rsplit('.').next().is_some_and(names::is_variable)
                && !found.secret().contains(' ')
                && literal(found).holds_secret()
        },
    ),
    // `${NAME:-…}`, and Spring's `${NAME:…}`
    named(&["${"], around_name!(r"\$\{", r":[-=]?(?P<v>[^}\s?+$][^}\s]*)\}"), |found| {
        literal(found).holds_secret()
    }),
    // `["--name", "…"]`
    named(&["\"--", "'--"], around_name!(r#"["']--"#, r#"\\?["'],\s*"#, quoted!()), |found| {
        !found.secret().starts_with('-') && literal(found).holds_secret()
    }),
    // `<name>…</name>`
    named(
        &["</"],
        around_name!(
            r"<(?:\w+:)?",
            r"(?: [^<>\n]*)?>\s*(?:<!\[CDATA\[)?(?P<v>[^\s<>](?:[^<>\n]*?[^\s<>])??)(?:\]\]>)?\s*</"
        ),
        |found| literal(found).holds_secret(),
    ),
    // `<string name="name">…</string>`, and `<key>name</key><string>…</string>`
    named(
        &["</"],
        around_name!(
            r#"(?:(?:name|key)="|<key>|<name>)"#,
            r#"(?:"[^<>\n]{0,80}>|</\w+>\s*<(?:string|value)>)(?P<v>[^\s<>]+)</"#
        ),
        |found| literal(found).holds_secret(),
    ),
    // `name: |` and then the lines of a YAML block
    named(&[": |", ": >"], after_name!(r#"["']?: [|>][1-9+-]{0,2} *\r?\n(?P<block>)"#), |found| {
        Assignment::literal(found.group("name"), found.secret().lines().next().unwrap_or_default())
            .holds_secret()
    }),
    // `**Name:** …`, and a table's row `| name | … |`
    named(
        &[":**", "**:", "| "],
        around_name!(r"(?:\*\*|\| )(?:\w+ ){0,3}?", r"(?::\*\*|\*\*:|(?P<cell> +\|)) +", quoted_or_bare!()),
        |found| {
            let is_marked = !found.group("quote").is_empty() && found.group("cell").is_empty();
            (is_marked || values::may_be_password(found.secret()))
                && !values::is_code(found.secret())
                && literal(found).holds_secret()
        },
    ),
    // `the password is …`
    named(
        &[" is ", " to ", " was ", " ist ", " est ", " es "],
        after_name!(
            r"(?: (?:for|of|on) (?:[\w@.'-]+ ){0,3}?[\w@.'-]+)? (?P<verb>is|was|to|ist|est|es)(?: now)?:? +",
            quoted_or_bare!()
        ),
        |found| {
            let is_password = names::holds(found.group("name")) == Some(SecretKind::Password);
            let is_telling = if is_password {
                // One may also send a password to `CloudWatch`.
                let least_words = if found.group("verb") == "to" { 3 } else { 2 };
                values::may_be_password(found.secret())
                    || values::is_joined_words(found.secret())
                        && random::pieces(found.secret()).count() >= least_words
            } else {
                found.secret().len() >= 16 && random::is_random(found.secret())
            };
            is_telling && !values::is_code(found.secret()) && literal(found).holds_secret()
        },
    ),
];

/// These need no word of [`WORDS`].
pub(super) const LOOSE_RULES: &[Rule] = &[named(
    &[
        "密码",
        "密碼",
        "口令",
        "密钥",
        "令牌",
        "パスワード",
        "비밀번호",
        "ароль",
        "contraseña",
        "mot de passe",
    ],
    concat!(
        r"(?u:(?:密码|密碼|口令|密钥|令牌|パスワード|비밀번호|[Пп]ароль|[Cc]ontraseña|[Mm]ot de passe) ?(?:是|为|は|는|es|est)? ?[:：=]? ?)",
        r#"["'`]?(?P<v>[!#-&(-_a-~]{8,})"#
    ),
    |found| {
        values::may_be_password(found.secret().trim_end_matches([',', '.']))
            && !values::is_placeholder(found.secret())
    },
)];

/// A random word near a name. They are run only on a text that has a long word of that shape.
pub(super) const NEARBY_RULES: &[Rule] = &[named(
    &["passw", "secret", "token", "api key", "api_key", "apikey", "credential"],
    r#"(?P<name>\w{0,24}(?i:password|passwd|secret|token|api[ _]?key|credentials?))\b(?P<between>[^\n]{0,60}?[\s"'`(:=>])(?P<v>[A-Za-z0-9]*(?:[a-z][0-9]|[0-9][a-z]|[A-Z][0-9]|[0-9][A-Z])[A-Za-z0-9]{2,})(?:[\s"'`),;<]|\.(?:\s|$)|$)"#,
    |found| {
        names::holds(found.group("name")).is_some()
            && structures::is_loose_secret(found.group("between"), found.secret())
    },
)];

fn assignment<'a>(found: &'a Match<'_>, operator: &'a str) -> Assignment<'a> {
    let (name, is_quoted) = (found.group("name"), !found.group("quote").is_empty());
    Assignment {
        name,
        operator,
        is_quoted,
        value: found.secret(),
        before: found.before("name"),
        after: found.after(),
    }
}

fn literal<'a>(found: &'a Match<'_>) -> Assignment<'a> {
    Assignment::literal(found.group("name"), found.secret())
}

/// Other calls may only list names, as in `fields("password", "email")`.
fn sets_or_looks_up(callee: &str) -> bool {
    let callee = callee.to_ascii_lowercase();
    ["define", "env", "property", "config", "setting", "default"].iter().any(|word| callee.contains(word))
        || [".get", ".set", ".put", ".fetch"].iter().any(|method| callee.ends_with(method))
}
