//! Secrets that are known by their place in a URL, a header, a call or a statement.

use super::rule::{Rule, password, token};
use super::{random, structures, values};

pub(super) const RULES: &[Rule] = &[
    password("password", &["://"], r#"://[^\s:/@"'<>\[]*:(?P<v>[^\s/"'<>]+)@[\w\[]"#),
    Rule {
        kind: "password",
        keywords: &["://"],
        // With a slash in it, which a URL should have escaped.
        pattern: r#"://(?P<user>[\w.%+-]*):(?P<v>[^\s/"'<>]*/[^\s:@"'<>]*(?:@[^\s:@/."'<>]*)*)@[\w\[]"#,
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
        pattern: r#"(?i)authorization\\?["']?\]?\s*[:=,]\s*\\?["'`]?(?:(?P<scheme>[a-z][\w-]{2,20}) +(?:token=)?)?(?P<v>[\w.~+/=:-]{6,})"#,
        accept: |found| {
            let (secret, has_scheme) = (found.secret(), !found.group("scheme").is_empty());
            let is_call = found.after().starts_with('(');
            !is_call
                && !values::is_placeholder(secret)
                && !secret.starts_with("Credential=")
                && (values::is_opaque(secret) && !values::is_code(secret)
                    || has_scheme && structures::decoded(secret).is_some_and(|pair| pair.contains(':')))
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
        keywords: &["cookie", " -b "],
        pattern: r#"(?:(?i:cookie)\\?["']?: *\\?["']?|(?:--cookie| -b) ["']?)(?P<v>[\w.-]+=[^\s"'`\\]*(?: [\w.-]+=[^\s"'`\\]*)*)"#,
        accept: |found| {
            found.secret().split([';', '=']).any(|value| value.len() >= 12 && random::is_random(value))
                && !found.secret().contains(['$', '{'])
        },
    },
    // An RPC provider's key, and the like, as the last part of a path.
    Rule {
        kind: "token",
        keywords: &["infura.io", "alchemy", "quiknode", "ankr.com", "chainstack", "hc-ping.com", "ifttt.com"],
        pattern: r"(?:infura\.io|alchemy(?:api)?\.(?:com|io)|quiknode\.pro|ankr\.com|chainstack\.com|hc-ping\.com|ifttt\.com)(?:/[a-z0-9_]{1,20})*?/(?P<v>[\w-]{21,})",
        accept: |found| random::is_random(found.secret()),
    },
    // Go's `user:password@tcp(host)`, Oracle's `user/password@host`, and a line of `.pgpass`.
    password("password", &["@tcp(", "@unix("], r#"\w:(?P<v>[^\s"'`:]+)@(?:tcp|unix)\("#),
    password(
        "password",
        &["sqlplus", "oracle:thin:", "expdp", "impdp"],
        r#"(?:(?:sqlplus|expdp|impdp) (?:-\w+ )*|thin:)\w+/"?(?P<v>[^\s"@]+)"#,
    ),
    password(
        "password",
        &[":5432:", ":6432:", ":5433:", ":*:"],
        r"[\w*]:(?:543[23]|6432|\*):[\w*-]+:[\w.*@-]+:(?P<v>[^\s\x22'`]{4,})",
    ),
    // What is piped into a program that reads a password.
    password(
        "password",
        &["-stdin", "--with-token", "sudo -s", "passphrase-fd", "secret create", "kinit"],
        r#"\b(?:echo|printf) (?:-n |'%s' )?["']?(?P<v>[^\s"'|]{4,})["']? *\|[^\n|]{0,200}?(?:-stdin|--with-token|sudo -S|passphrase-fd|secret create|kinit)"#,
    ),
    password("password", &["chpasswd"], r#"[\w-]:(?P<v>[^\s"']{4,})["']? *\| *(?:sudo )?chpasswd"#),
    password(
        "password",
        &["<<<"],
        r#"(?:-stdin|--with-token|sudo -S)[^\n<]{0,100}<<< *["']?(?P<v>[^\s"']{4,})"#,
    ),
    // A line of `/etc/shadow` or `.htpasswd`.
    token("password", &[":$"], r"\w:(?P<v>\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,})"),
    // The password among the arguments of a call that logs in, or the key of one that signs.
    Rule {
        kind: "password",
        keywords: &[
            "login",
            "auth",
            "connect",
            "credential",
            "pdo(",
            "mysqli",
            "sign(",
            "hmac",
            "fernet(",
            "jwt.",
            "client(",
            "userpassword(",
        ],
        pattern: r#"(?i:login|auth(?:enticate|entication)?|connect(?:ion)?|credentials?|pdo|mysqli|\bsign|hmac|fernet|jwt\.\w+|client|userpassword) ?[=:]? ?[(\[]\s*(?:(?:"[^"\n]*"|'[^'\n]*'|\{[^{}\n]*\}|[\w$.]+),\s*){0,3}?b?["'](?P<v>[^\s"'/:.]{0,80}[0-9][^\s"':.]{0,80})["']\s*[,)\]]"#,
        accept: |found| {
            let secret = found.secret();
            values::is_distinctive(secret)
                && !random::is_uuid(secret)
                && !secret.starts_with("0x")
                && !values::is_placeholder(secret)
                && !values::is_slug(secret)
        },
    },
    // Base64 of a text that holds a secret: of `://` in each of its three places, and of a Docker file.
    Rule {
        kind: "secret",
        keywords: &["oi8v", "ovl", "6ly", "eyjhdxrocy"],
        pattern: r#"[\s"'=:](?P<v>[A-Za-z0-9+/]{0,400}(?:Oi8v|ovL|6Ly|eyJhdXRocy)[A-Za-z0-9+/]{8,4000}={0,2})"#,
        accept: |found| {
            structures::decoded(found.secret()).is_some_and(|text| !(found.find)(&text).is_empty())
        },
    },
    Rule {
        kind: "password",
        keywords: &["identified ", "password '", "password('", "password \\'", "password e'"],
        // In lower case these words are also prose, so they need the start of their statement.
        pattern: r#"\b(?:(?i:(?:(?:create|alter) (?:user|role|login)|grant) [^;\n]{0,200}?\b(?:identified (?:with \w+ )?by|password))|IDENTIFIED (?:WITH \w+ )?BY|PASSWORD)(?: +E?|\()\\?["'](?P<v>[^\s"'\\,)][^"'\n\\]*)\\?["']"#,
        accept: |found| !values::is_placeholder(found.secret()) && !found.secret().ends_with(' '),
    },
];

/// `user:a@b/cd@host`, and not `host:8080/@scope`, `C:/Users/a@b` or `user:ab@host/repo.git@main`.
fn is_password_and_not_path(user: &str, value: &str) -> bool {
    let (head, tail) = value.split_once('/').unwrap_or_default();
    let is_path = tail.is_empty() || tail.ends_with(".git") || tail.contains('?') && tail.contains('=');
    let has_host = head
        .rsplit_once('@')
        .is_some_and(|(_, host)| is_path || host.contains(['.', ':']) || host == "localhost");
    let is_port = head.len() <= 5 && head.bytes().all(|byte| byte.is_ascii_digit())
        || head.starts_with('$')
        || head.to_ascii_lowercase().ends_with("port");
    let may_be_host = user.contains('.') || user == "localhost";
    let is_drive = user.len() == 1 && head.is_empty();
    !values::is_placeholder(value)
        && !is_drive
        && !has_host
        && if may_be_host {
            !is_port && values::is_distinctive(value)
        } else {
            !is_port || values::is_distinctive(value)
        }
}
