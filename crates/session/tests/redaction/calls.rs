//! Secrets that a tool call gives away as a whole, by its arguments or by what it prints.

use baton_session::{Action, Body, Change, EventLocation, Redactor, ToolCall, ToolResult};
use serde_json::json;

use crate::random;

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

#[test]
fn a_call_may_name_a_secret_in_one_string_and_give_it_in_the_next() {
    let call = |secret: &str| {
        let input = json!({
            "env": [{ "name": "DB_PASSWORD", "value": secret }, { "name": "DB_USER", "value": "shop" }],
            "args": ["--password", secret, "--token", "--host", "db-12.local"],
            "fields": [{ "name": "Confirm password", "type": "textbox", "value": secret }],
            "variable": { "Value": secret, "Key": "DB_PASSWORD" },
        });
        Body::Tool(Box::new(ToolCall { name: "run".into(), input, action: Action::Other, result: None }))
    };
    let mut body = call("swordfish");
    Redactor::default().event(&mut body);
    assert_eq!(body, call("[REDACTED:secret]"));
}

#[test]
fn a_password_in_a_call_may_be_a_number() {
    let call = |password| {
        let input = json!({ "password": password, "port": 5432, "max_tokens": 4096 });
        Body::Tool(Box::new(ToolCall { name: "run".into(), input, action: Action::Other, result: None }))
    };
    let mut body = call(json!(83_921_744));
    Redactor::default().event(&mut body);
    assert_eq!(body, call(json!("[REDACTED:secret]")));
}

/// Whether `value` is a secret once a call has printed it. A result comes with its call, or in a later record.
fn is_given_away(action: Action, output: &str, value: &str) -> bool {
    let result = ToolResult::new(output.replace("{}", value).into(), false, None);
    let call = |result| {
        Body::Tool(Box::new(ToolCall {
            name: "run".into(),
            input: json!({}),
            action: action.clone(),
            result,
        }))
    };
    let (mut reading, place) = (Redactor::default(), EventLocation::default());
    reading.learn_from(Change::Add { id: 3, place, event: call(None).into() });
    reading.learn_from(Change::Finish { id: 3, place, result: result.clone() });
    let mut whole = call(Some(result));
    Redactor::default().event(&mut whole);
    let is_removed = !reading.find(&format!("It is {value} now.")).is_empty();
    assert_eq!(!format!("{whole:?}").contains(value), is_removed, "{action:?}");
    is_removed
}

fn shell(command: &str) -> Action {
    Action::Shell { command: command.into(), workdir: None }
}

#[test]
fn a_secret_that_a_call_asks_for_by_name_goes() {
    for (command, output) in [
        ("echo $API_TOKEN", "{}\n"),
        ("echo \"${DB_PASSWORD}\"", "{}\r\n"),
        ("printenv DB_USER DB_PASSWORD", "shop\n{}\n"),
        ("cat /run/secrets/db_password", "{}"),
        ("cat $HOME/.vault-token", "{}"),
        ("cat deploy/password.txt", "{}\n"),
        ("docker exec db cat /run/secrets/db_password", "{}"),
        ("grep ^API_KEY= .env | cut -d= -f2", "{}\n"),
        ("gcloud secrets versions access latest --secret=db-password", "{}"),
        ("gcloud auth print-access-token", "{}\n"),
        ("kubectl get secret db -o jsonpath={.data.password} | base64 -d", "{}"),
        ("op read op://shop/db/password", "{}\n"),
        ("pass show shop/db", "{}\n"),
        ("terraform output db_password", "\"{}\"\n"),
        ("security find-generic-password -s shop -w", "{}\n"),
    ] {
        for secret in [&random(20), "Hq4-Zt9-Mw2x"] {
            assert!(is_given_away(shell(command), output, secret), "{command} gave {secret}");
        }
    }
    let read = Action::Read { path: "/app/.api_token".into(), first_line: None, lines: None };
    assert!(is_given_away(read, "     1\t{}\n", &random(20)));
}

#[test]
fn other_output_of_a_call_that_mentions_a_secret_stays() {
    let (hash, id) = ("9fceb02d0ae598e95dc970b74767f19372d61af8", "3f2a9c1e-5b7d-4e44-8a00-91bb3f2ac1a0");
    for (command, value) in [
        ("git commit -qm 'Fix the token' && git rev-parse HEAD", hash),
        ("git rev-parse fix-password", hash),
        ("docker run -d -e POSTGRES_PASSWORD=secret postgres", hash),
        ("curl -u me:$API_TOKEN https://example.com/auth | jq -r .id", id),
        ("PGPASSWORD=$DB_PASSWORD psql -tc 'select id from orders'", id),
        ("tool create --token $TOKEN", id),
        ("grep -rl password .", "config/database_settings.yml"),
        ("ls /run/secrets", "postgres_password_v2"),
        ("uuidgen", id),
    ] {
        assert!(!is_given_away(shell(command), "{}\n", value), "{command}");
    }
}
