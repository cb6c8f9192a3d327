//! Secrets that are known by a name: the ways in which languages tie a name to a value.

use super::assignment::Assignment;
use super::rules::{Match, Rule};
use super::{names, values};

/// A pattern around the group `name`. Which of these names hold a secret is for [`names`] to say.
macro_rules! around_name {
    ($before:literal, $($after:expr),+) => {
        concat!(
            $before,
            r"(?P<name>[\w.-]*(?i:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api |access |secret )?key|credentials?|auth)",
            r"(?:\d+|[A-Z][a-z]+)?(?:[_-][A-Za-z0-9]+)*)",
            $($after),+
        )
    };
}

macro_rules! quoted {
    () => {
        r#"\\?(?P<quote>["'`])(?P<v>[^"'`\n\\]+)"#
    };
}

macro_rules! quoted_or_bare {
    () => {
        concat!("(?:", quoted!(), r#"|(?P<bare>[^\s"'`\\=]))"#)
    };
}

/// In lower case. No rule below matches a text that has none of these.
pub(super) const WORDS: &[&str] = &["pass", "pwd", "secret", "token", "key", "credential", "auth"];

const fn named(
    keywords: &'static [&'static str],
    pattern: &'static str,
    accept: fn(&Match<'_>) -> bool,
) -> Rule {
    Rule { kind: "secret", keywords, pattern, accept }
}

pub(super) const RULES: &[Rule] = &[
    // `name = value`, `name: Type = value`, `--name value`
    named(
        WORDS,
        around_name!(
            "",
            r#"\\?["']?\]?(?:: ?(?:&?'?\w+ ?){1,2})?(?P<op>[ \t]*(?::=|=>|[:=])[ \t]*|[ \t]+)"#,
            quoted_or_bare!()
        ),
        |found| assignment(found, found.group("op")).holds_secret(),
    ),
    // `name: NAME` and then `value: …`, maybe with a line number between them
    named(
        &["value"],
        around_name!(
            r#"(?i:name|key)\\?["']? *[:=] *\\?["']?"#,
            r#"(?:[^A-Za-z{}]|\\n)+(?:Parameter)?(?i:value)\\?["']? *[:=] *"#,
            quoted_or_bare!()
        ),
        |found| {
            let is_yaml = found.group("quote").is_empty() && values::ends_line(found.after());
            assignment(found, if is_yaml { "=" } else { ":" }).holds_secret()
        },
    ),
    // `define('NAME', '…')`, `getenv("NAME", "…")`
    named(
        &["(\"", "('", "(\\\"", "( '", "( \"", "(\n"],
        around_name!(r#"(?P<callee>[\w.]*)\(\s*\\?["']"#, r#"\\?["'],\s*(?:default ?= ?)?"#, quoted!()),
        |found| {
            (sets_or_looks_up(found.group("callee")) || values::is_distinctive(found.secret()))
                && literal(found).holds_secret()
        },
    ),
    // `env.NAME || "…"`
    named(
        &["|| \"", "|| '", "?? \"", "?? '", " or \"", " or '"],
        around_name!("", r#"(?:["'][)\]])? (?:\|\||\?\?|or) "#, quoted!()),
        |found| {
            found.group("name").rsplit('.').next().is_some_and(names::is_variable)
                && !found.secret().contains(' ')
                && literal(found).holds_secret()
        },
    ),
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
    // `name: |` and then the lines of a YAML block
    named(&[": |", ": >"], around_name!("", r#"["']?: [|>][1-9+-]{0,2} *\r?\n(?P<block>)"#), |found| {
        let value = found.secret().lines().next().unwrap_or_default();
        Assignment { value, ..literal(found) }.holds_secret()
    }),
    // `**Name:** …`
    named(
        &[":**", "**:"],
        around_name!(r"\*\*(?:\w+ ){0,3}?", r"(?::\*\*|\*\*:) +", quoted_or_bare!()),
        |found| !values::is_identifier(found.secret()) && assignment(found, ":").holds_secret(),
    ),
];

fn assignment<'a>(found: &'a Match<'_>, operator: &'a str) -> Assignment<'a> {
    let is_quoted = !found.group("quote").is_empty();
    Assignment { name: found.group("name"), operator, is_quoted, value: found.secret(), after: found.after() }
}

/// For a value that cannot be an expression.
fn literal<'a>(found: &'a Match<'_>) -> Assignment<'a> {
    Assignment { is_quoted: true, ..assignment(found, ":") }
}

/// Other calls may only list names, as in `fields("password", "email")`.
fn sets_or_looks_up(callee: &str) -> bool {
    let callee = callee.to_ascii_lowercase();
    ["define", "env", "property", "config", "setting", "default"].iter().any(|word| callee.contains(word))
        || [".get", ".set", ".put", ".fetch"].iter().any(|method| callee.ends_with(method))
}
