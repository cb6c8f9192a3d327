//! Claude Code and Codex, open in one checkout.

use serde_json::{Value, json};

use super::desk::{Desk, Seat};
use super::mock::Step;
use super::window::Window;

const BATON: &str = env!("CARGO_BIN_EXE_baton");

fn becomes(seat: &Seat<'_>, state: &str) -> Value {
    let is_so = |session: &Value| session["id"] == seat.id && session["state"] == state;
    seat.window.until(&format!("the session to be {state}"), || seat.listed(is_so))
}

/// A command that needs approval, edits `ramp.py`, and runs until the file `gate` exists.
fn edit_until(gate: &str) -> String {
    format!("echo {gate} >> ramp.py; until test -e {gate}; do sleep 0.2; done")
}

#[test]
#[ignore = "needs the real agents"]
fn each_state_shows_and_both_are_told_of_a_file_that_both_have_edited() {
    let mut desk = Desk::with(&["claude", "codex"]);
    desk.services.push(&["codex", "app-server", "daemon", "stop"]);
    // Only a plan can be spent.
    desk.env.vars.remove("ANTHROPIC_API_KEY");
    desk.env.vars.insert("CLAUDE_CODE_OAUTH_TOKEN", "dummy".into());
    let (claude, codex) = (desk.claude(), desk.codex(&["codex"]));
    let dashboard = Window::open(&desk.env, &["nice", BATON, "live", "--watch"]);
    claude.model.on("Fix it.", Step::Call("Bash", json!({ "command": edit_until("first") })));
    let escalated = json!({ "cmd": edit_until("second"), "sandbox_permissions": "require_escalated", "justification": "Go on?" });
    codex.model.on("Fix it.", Step::Call("exec_command", escalated));

    for (seat, gate, question) in
        [(&claude, "first", "Do you want to proceed?"), (&codex, "second", "Yes, proceed")]
    {
        becomes(seat, "idle");
        seat.prompt("Fix it.");
        seat.window.shows(question);
        becomes(seat, "waiting");
        dashboard.until("it to come first", || {
            let screen = dashboard.screen();
            screen.lines().nth(1).filter(|row| row.contains("waiting for you")).map(drop)
        });
        seat.window.answer("Enter", |screen| !screen.contains(question));
        becomes(seat, "working");
        desk.env.write(&format!("kiln/{gate}"), "");
        becomes(seat, "idle");
    }

    let warning =
        |other: &Seat<'_>| format!("{} is open in this checkout and has just edited ramp.py too", other.id);
    dashboard.shows("have both just edited ramp.py");
    assert_eq!(codex.hears(&warning(&claude)).matches("has just edited").count(), 1);
    assert_eq!((claude.heard("has just edited"), &becomes(&claude, "idle")["waiting"]), (None, &json!(0)));
    claude.prompt("Anything else?");
    assert_eq!(claude.hears(&warning(&codex)).matches("has just edited").count(), 1);
    desk.env.json("tell codex KilnIsHot");
    codex.hears("KilnIsHot");

    for seat in [&claude, &codex] {
        becomes(seat, "idle");
        seat.model.on("Once more.", Step::Spent(7_200));
        seat.window.submit("Once more.", || seat.model.steps_left() == 0);
        assert!(becomes(seat, "limited")["limited_until"].is_string());
    }
    dashboard
        .until("both limits", || (dashboard.screen().matches("limited until").count() == 2).then_some(()));
}
