//! Which messages reach a model, and as whose words.

use super::*;
use crate::hooks::hook;

fn prompt(env: &TestEnv) -> String {
    let event = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": id(1), "cwd": env.project, "prompt": "Go on.",
    });
    hook(env, "claude", &event)["hookSpecificOutput"].to_string()
}

/// A Claude Code session that has run its hook.
fn with_open_session() -> Home {
    let home = Home(TestEnv::empty());
    write_session(&home.0, &id(1), 9, &["Fix the kiln"]);
    show_in_claude(&home.0, &id(1));
    home.0.json("live");
    prompt(&home.0);
    home
}

#[test]
fn what_claude_code_holds_or_refuses_by_any_settings_file_stays_out() {
    for (file, choice) in [
        (".claude/settings.json", "hold"),
        ("kiln/.claude/settings.json", "refuse"),
        ("kiln/.claude/settings.local.json", "hold"),
    ] {
        let home = with_open_session();
        home.0.write(file, json!({ "crossSessionInbound": choice }).to_string());
        Client::pi(&home.0, "other").text("send", json!({ "session_id": id(1), "text": "unapproved" }));
        let read = Client::start(&home.0, "claude").text("read_messages", json!({})).0;
        assert!(!(prompt(&home.0) + &read).contains("unapproved"), "{file}: {read}");
    }
}

#[test]
fn only_what_is_typed_outside_an_agent_comes_from_the_users_terminal() {
    let mut home = with_open_session();
    home.0.write(".config/baton/config.toml", "security.allow_in_agents = true");
    home.0.json(&format!("tell {} first", id(1)));
    let typed = prompt(&home.0);
    assert!(typed.contains("From your user's terminal") && typed.contains("permission"), "{typed}");

    home.0.vars.insert("COPILOT_CLI", "1".into());
    home.0.json(&format!("tell {} second", id(1)));
    let relayed = prompt(&home.0);
    assert!(relayed.contains("second") && !relayed.contains("From your user's terminal"), "{relayed}");
}
