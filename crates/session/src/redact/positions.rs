//! Secrets that are known by their place in a URL, a header, a command or a statement.

use super::rules::{Rule, password, token};
use super::values;

/// The value of the option that the pattern ends in, on a command line or in a list of arguments.
macro_rules! option {
    ($keywords:expr, $command:literal) => {
        Rule {
            kind: "password",
            keywords: $keywords,
            pattern: concat!(
                $command,
                r#"(?:["'],\s*|[ =]*)(?:\\?["'](?P<v>[^\s"'\\,][^"'\n\\]*)|(?P<bare>[^\s"'`\\=-]))"#
            ),
            accept: |found| is_argument(found.secret()),
        }
    };
}

pub(super) const RULES: &[Rule] = &[
    password("password", &["://"], r#"://[^\s:/@"'<>\[]*:(?P<v>[^\s/"'<>]+)@[\w\[]"#),
    Rule {
        kind: "password",
        keywords: &["://"],
        // With a slash in it, which a URL should have escaped.
        pattern: r#"://(?P<user>[\w.%+-]*):(?P<v>[^\s/@"'<>]*/[^\s:@"'<>]*)@[\w\[]"#,
        accept: |found| is_password_and_not_path(found.group("user"), found.secret()),
    },
    Rule {
        kind: "signature",
        keywords: &["sig=", "-signature="],
        pattern: r"(?:[?&;]|\\u0026)(?:sig|X-(?:Amz|Goog)-Signature)=(?P<v>[\w%+/=-]{8,})",
        accept: |found| values::is_opaque(found.secret()),
    },
    token("token", &["://"], r"://(?P<v>[\w-]{24,})@\w"),
    Rule {
        kind: "auth-header",
        keywords: &["authorization"],
        pattern: r#"(?i)authorization\\?["']?\]?\s*[:=,]\s*\\?["'`]?(?:(?P<scheme>bearer|basic|token|bot|apikey)\s+)?(?P<v>[\w.~+/=:-]{6,})"#,
        accept: |found| {
            let (secret, has_scheme) = (found.secret(), !found.group("scheme").is_empty());
            let is_call = found.after().starts_with('(');
            !is_call
                && !values::is_placeholder(secret)
                && (values::is_opaque(secret) || has_scheme && !values::is_word(secret))
        },
    },
    Rule {
        kind: "auth-header",
        keywords: &["bearer "],
        pattern: r"Bearer (?P<v>[\w.~+/=-]{16,})",
        accept: |found| values::is_opaque(found.secret()),
    },
    Rule {
        kind: "cookie",
        keywords: &["cookie:"],
        pattern: r#"(?i:cookie): *(?P<v>[\w.-]+=[^\s"'`\\]{12,}(?: [\w.-]+=[^\s"'`\\]*)*)"#,
        accept: |found| !found.secret().contains(['$', '{']),
    },
    password("password", &["curl"], r#"curl\b[^\n]*? (?:-u|--user)[ =]?["']?[\w.@-]+:(?P<v>[^\s"']+)"#),
    password("password", &["mysql"], r#"mysql\w* [^\n|;&]*?-p["']?(?P<v>[^\s"']{6,})"#),
    option!(
        &["login"],
        r#"\b(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf)[ "',]+login\b(?:[^\n|;&]|\\\n)*?[ "']-p"#
    ),
    option!(&["sshpass"], r#"sshpass[ "',]+(?:-v[ "',]+)?-p"#),
    option!(&["redis-cli", "valkey-cli"], r#"(?:redis|valkey)-cli\b(?:[^\n|;&]|\\\n)*?[ "'](?:-a|--pass\b)"#),
    option!(&["mongo"], r#"\bmongo(?:sh|dump|restore|export|import) (?:(?:[^\n|;&]|\\\n)*? )?-p"#),
    option!(&["sqlcmd"], r#"\bsqlcmd\b(?:[^\n|;&]|\\\n)*?[ "']-P"#),
    Rule {
        kind: "password",
        keywords: &["identified ", "password '", "password('", "password \\'", "password e'"],
        // In lower case these words are also prose, so they need the start of their statement.
        pattern: r#"\b(?:(?i:(?:(?:create|alter) (?:user|role)|grant) [^;\n]*?\b(?:identified (?:with \w+ )?by|password))|IDENTIFIED (?:WITH \w+ )?BY|PASSWORD)(?: +E?|\()\\?["'](?P<v>[^\s"'\\,)][^"'\n\\]*)\\?["']"#,
        accept: |found| !values::is_placeholder(found.secret()) && !found.secret().ends_with(' '),
    },
];

/// `user:ab/cd@host`, and not `host:8080/@scope` or `C:/Users/a@b`.
fn is_password_and_not_path(user: &str, value: &str) -> bool {
    let head = value.split('/').next().unwrap_or_default();
    let is_port = head.len() <= 5 && head.bytes().all(|byte| byte.is_ascii_digit())
        || head.starts_with('$')
        || head.to_ascii_lowercase().ends_with("port");
    let may_be_host = user.contains('.') || user == "localhost";
    let is_drive = user.len() == 1 && head.is_empty();
    !values::is_placeholder(value)
        && !is_drive
        && if may_be_host {
            !is_port && values::is_distinctive(value)
        } else {
            !is_port || values::is_distinctive(value)
        }
}

/// Whether this follows an option as its value, and not as the rest of a sentence about the option.
fn is_argument(value: &str) -> bool {
    value.len() >= 4
        && !values::is_placeholder(value)
        && !value.starts_with('-')
        && !["flag", "option", "argument", "with", "instead"].contains(&value)
}
