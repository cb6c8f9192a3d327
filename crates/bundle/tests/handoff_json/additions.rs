use baton_bundle::handoff_json::{Additions, Error};
use baton_session::Redactor;
use serde_json::{Value, json};

use crate::Pack;

fn read(bytes: impl AsRef<[u8]>) -> Result<Additions, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Additions::from_file(file.path())
}

fn added(additions: Additions) -> Value {
    let file = Pack { additions, ..Pack::new() }.json(Vec::new());
    json!([file["state"]["status"], file["decisions"], file["state"]["blockers"], file["next_action"]])
}

#[test]
fn flags_and_files_add_the_same_however_they_are_written() {
    let mut flags = Additions::default();
    flags.add_decision("Use cents, because floats drift");
    flags.add_decision("Keep the café");
    flags.add_blocker("No database");
    flags.add_blocker(" ");
    flags.set_next_action("Seed it");
    let decisions = json!([{ "decision": "Use cents", "reason": "floats drift" }, { "decision": "Keep the café", "reason": "unknown" }]);
    assert_eq!(
        added(flags.clone()),
        json!(["BLOCKED", decisions, [{ "blocker": "No database" }], { "objective": "Seed it" }])
    );

    let plain = json!({ "decisions": ["Use cents because floats drift", "Keep the café"], "blockers": "No database", "next_action": "Seed it" });
    let objects = json!({ "decisions": decisions, "state": { "blockers": [{ "blocker": "No database" }] }, "next_action": { "objective": "Seed it" } });
    for file in [plain, objects] {
        let text = format!("\u{feff}{file:#}\n").replace('\n', "\r\n");
        assert_eq!(read(&text).unwrap(), flags);
        assert_eq!(read(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), flags);
    }
}

#[test]
fn a_mistake_is_named_by_its_key() {
    for (file, expected) in [
        (json!({ "decison": [] }), "`decison` is not a known key"),
        (json!({ "state": { "status": "COMPLETED" } }), "`state.status` is not a known key"),
        (
            json!({ "decisions": ["a", { "decision": "b", "reason": 1 }] }),
            "`decisions[1].reason` must be a string",
        ),
        (json!({ "decisions": [{ "reason": "r" }] }), "`decisions[0].decision` is missing"),
        (json!({ "blockers": [true] }), "`blockers[0]` must be a string or an object"),
        (json!({ "next_action": ["a"] }), "`next_action` must be a string or an object"),
        (
            json!({ "next_action": { "objective": "a", "required_permissions": ["sudo"] } }),
            "no permission travels",
        ),
        (json!([]), "must be an object"),
    ] {
        let error = read(file.to_string()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(matches!(read("{,}"), Err(Error::Syntax { .. })));
    assert!(matches!(read(b"{\"blockers\":\"caf\xe9\"}"), Err(Error::Read { .. })));
}

#[test]
fn every_string_can_be_redacted() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let file = json!({
        "decisions": [{ "decision": token, "reason": token, "timestamp": token }],
        "blockers": [token, { "owner": "ops", "more": [{ &token: 1 }], "db_password": "Xk29vLq81zPw" }],
        "next_action": { "objective": token, "reason": token, "preconditions": token, "required_capabilities": token, "verification": token },
    });
    let (mut additions, mut redactor) = (read(file.to_string()).unwrap(), Redactor::default());
    additions.edit_text(&mut |text| redactor.text(text));
    let text = added(additions).to_string();
    assert!(!text.contains(&token) && !text.contains("Xk29") && text.contains(r#""owner":"ops""#), "{text}");
}
