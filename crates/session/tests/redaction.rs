use baton_session::{Action, Body, Redactor, ToolCall};
use serde_json::json;

fn redacted(text: &str) -> String {
    let mut text = text.to_owned();
    Redactor::default().text(&mut text);
    text
}

/// Made here, so that no scanner takes this file for a leak.
fn random(len: usize) -> String {
    "Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5".chars().cycle().take(len).collect()
}

#[test]
fn provider_keys_go_wherever_they_stand() {
    let keys = [
        (format!("sk-ant-api03-{}", random(90)), "anthropic-key"),
        (format!("sk-proj-{}_{}", random(30), random(60)), "api-key"),
        (format!("sk-{}", random(48)), "api-key"),
        (format!("AKIA{}", random(16).to_uppercase()), "aws-key"),
        (format!("AIza{}", random(35)), "google-key"),
        (format!("ghp_{}", random(36)), "github-token"),
        (format!("github_pat_{}_{}", random(22), random(59)), "github-token"),
        (format!("glpat-{}", random(20)), "gitlab-token"),
        (format!("xoxb-1234567890-{}", random(24)), "slack-token"),
        (format!("sk_live_{}", random(24)), "stripe-key"),
        (format!("npm_{}", random(36)), "registry-token"),
        (format!("hf_{}", random(34)), "api-key"),
        (format!("eyJ{}.eyJ{}.{}", random(20), random(40), random(43)), "jwt"),
    ];
    for (key, kind) in keys {
        for (before, after) in [
            ("", ""),
            ("use ", " now"),
            ("密钥是", "。"),
            ("\"a\\n", "\\n\""),
            ("\x1b[32m", "\x1b[0m"),
            ("X_TOKEN=", "\n"),
        ] {
            assert_eq!(
                redacted(&format!("{before}{key}{after}")),
                format!("{before}[REDACTED:{kind}]{after}")
            );
        }
    }
}

#[test]
fn private_keys_go_whole_numbered_escaped_or_cut() {
    let (begin, end) =
        (["-----BEGIN RSA", "PRIVATE KEY-----"].join(" "), ["-----END RSA", "PRIVATE KEY-----"].join(" "));
    let line = random(64);
    for key in [
        format!("{begin}\n{line}\n{line}\nAb==\n{end}"),
        format!("{begin}\n     2→{line}\n     3→{end}"),
        format!("{begin}\\n{line}\\n{end}"),
        format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}\n{line}"),
        format!("{line}\n{line}\nAb==\n{end}"),
    ] {
        assert_eq!(
            redacted(&format!("$ cat id\n{key}\n$ ls")),
            "$ cat id\n[REDACTED:private-key]\n$ ls",
            "{key}"
        );
    }
}

#[test]
fn secrets_known_by_their_position_go() {
    let token = random(28);
    for (template, secret) in [
        ("postgres://app:{}@db:5432/shop", "hunter2"),
        ("redis://:{}@cache", "p@ss-w0rd"),
        ("https://{}@example.com/a.git", &token),
        ("curl -H 'Authorization: Bearer {}' https://example.com", &token),
        ("{\"Authorization\": \"Basic {}\"}", "dXNlcjpwYXNzd29yZA=="),
        ("x-api-key: {}\n", &token),
        ("Cookie: {}", "session=0123456789abcdef; theme=dark"),
        ("curl -s -u admin:{} localhost", "letmein"),
        ("export DB_PASSWORD={}\n", "swordfish"),
        ("PGPASSWORD={} psql", "tr0ub4dor&3"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQ8Lm2Xv9Tb"),
        ("aws_secret_access_key = {}\n", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQ8Lm2Xv9Tb"),
        ("SESSION_TOKEN={}\n", &random(900)),
        ("API_TOKEN={}", "3f2a9c1e-5b7d-4e44-8a00-91bb3f2ac1a0"),
        ("password = \"{}\"", "correct horse battery staple"),
        ("const apiKey: string = '{}';", &token),
        ("{\\\"client_secret\\\":\\\"{}\\\"}", &token),
        ("db:\n  password: {}\n", "swordfish"),
        ("Server=db;Password={};Database=shop", "S3cr3t!"),
        ("https://example.com/cb?access_token={}&state=1", &token),
        ("deploy --password {} --verbose", "hunter22"),
        ("mysql -u root -p{} shop", "hunter22"),
        ("//registry.example.com/:_authToken={}", &token),
    ] {
        let clean = redacted(&template.replace("{}", secret));
        let (before, after) = template.split_once("{}").unwrap();
        let middle = clean.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or("");
        assert!(middle.starts_with("[REDACTED:") && middle.ends_with(']'), "{template} gave {clean}");
        assert_eq!(redacted(&clean), clean);
    }
}

#[test]
fn hashes_ids_code_and_prose_stay() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "session 3f2a9c1e-5b7d-4e44-8a00-91bb3f2ac1a0",
        "\"integrity\": \"sha512-Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5==\"",
        "let token = lexer.next_token();",
        "const apiKey = process.env.OPENAI_API_KEY;",
        "API_KEY = os.environ[\"API_KEY\"]",
        "self.password = password",
        "connect(user=user, password=db_password)",
        "fn login(password: &str, secret: Option<String>, token: Token) {",
        "  password: string;\n",
        "password: ${{ secrets.DB_PASSWORD }}",
        "export GITHUB_TOKEN=$(gh auth token)",
        "DB_PASSWORD=$DB_PASSWORD",
        "API_KEY=your_api_key_here",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "headers = {\"Authorization\": f\"Bearer {token}\"}",
        "Authorization: Bearer token",
        "authorization = b64decode(authorization)",
        "if password == confirmation:",
        "max_tokens: 4096, cache_key: \"user-1234-profile\"",
        "\"password\": \"Enter your password\"",
        "The password is wrong, so the token expired.",
        "PWD=/work/kiln",
        "https://example.com:8080/@scope/pkg and git@example.com:a/b.git",
        "task-0123456789abcdefghijklmnop",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") {",
        "test auth::token ... ok, 12 passed",
    ] {
        assert_eq!(redacted(text), text);
    }
}

#[test]
fn a_call_is_redacted_in_every_form_and_counted_once() {
    let call = |command: &str, password: &str| {
        let action = Action::Shell { command: command.into(), workdir: None };
        let input = json!({ "command": command, "login": { "password": password } });
        Body::Tool(Box::new(ToolCall { name: "run".into(), input, action, result: None }))
    };
    let mut body = call("psql postgres://a:hunter2@db", "hunter2");
    let mut redactor = Redactor::default();
    redactor.event(&mut body);
    assert_eq!(body, call("psql postgres://a:[REDACTED:password]@db", "[REDACTED:secret]"));
    assert_eq!(redactor.secrets(), 1);
}
