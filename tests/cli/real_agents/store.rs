//! A dispatch to each real agent, and the builds that its hooks start.

use std::path::Path;

use serde_json::{Value, json};

use super::desk::{Desk, Seat};
use super::install;
use super::mock::{MockModel, REPLY, Step, is_turn};
use crate::store::{CONTRACT, Script, append, document, timeline, wait_until};
use crate::support::api_rules::History;
use crate::support::{TestEnv, column};

const TASK: &str = "Now glaze the pots.";

fn ready(program: &'static str) -> (TestEnv, MockModel, &'static str) {
    let (mut env, model) = (TestEnv::empty(), MockModel::start());
    let agent = install::agent(&mut env, &model, program);
    // Codex runs headless only in a repository, and baton does not turn that check off.
    assert!(env.command("git").args(["init", "--quiet"]).status().unwrap().success());
    append(Script::finished(&env).build().join("HANDOFF.md"), CONTRACT);
    (env, model, agent)
}

/// Returns the checkpoint's turns.
fn dispatch(env: &TestEnv, model: &MockModel, agent: &str) -> Value {
    let dispatched = env.json(&format!("store dispatch fire --task '{TASK}' --live --in {agent}"));
    assert_eq!(model.refusals(), [""; 0]);
    let request = model.requests().into_iter().rfind(is_turn).unwrap();
    assert!(History::of_request(&request).call_names().len() >= 2);
    for said in ["Lower the gain of the ramp.", "3 passed", "WHAT_CHANGED: the gain is 4", TASK] {
        assert!(request.to_string().contains(said), "the model never got {said:?}");
    }

    let dir = Path::new(dispatched["checkpoint"]["dir"].as_str().unwrap());
    assert_eq!(document(dir.join("manifest.json"))["dispatched_from"], "kiln/fire-0001");
    env.json(&format!("store verify {}", dispatched["resumed"]["id"].as_str().unwrap()));
    let turns = timeline(dir);
    let last = |class: &str| {
        let turn = turns.as_array().unwrap().iter().rfind(|turn| turn["class"] == class).unwrap();
        turn["text"].as_str().unwrap().trim()
    };
    assert_eq!([last("USER"), last("AGENT")], [TASK, REPLY]);
    turns
}

fn check(program: &'static str) {
    let (env, model, agent) = ready(program);
    dispatch(&env, &model, agent);
}

#[test]
#[ignore = "needs the real agents"]
fn claude_works_with_its_own_permissions() {
    for is_allowed in [false, true] {
        let (env, model, agent) = ready("claude");
        let allowed: &[&str] = if is_allowed { &["Bash"] } else { &[] };
        let permissions = json!({ "defaultMode": "default", "allow": allowed });
        env.write(".claude/settings.json", json!({ "permissions": permissions }).to_string());
        model.on(TASK, Step::Call("Bash", json!({ "command": "touch glazed" })));
        let turns = dispatch(&env, &model, agent);
        assert!(column(&turns, "text").iter().any(|text| text.contains("touch glazed")));
        assert_eq!(env.project.join("glazed").exists(), is_allowed);
    }
}

#[test]
#[ignore = "needs the real agents"]
fn codex() {
    check("codex");
}

#[test]
#[ignore = "needs the real agents"]
fn gemini() {
    let (mut env, model, agent) = ready("gemini");
    env.vars.insert("GEMINI_MODEL", "gemini-2.5-pro".to_owned());
    dispatch(&env, &model, agent);
}

#[test]
#[ignore = "needs the real agents"]
fn pi() {
    check("pi");
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_1() {
    check("opencode1");
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_2() {
    check("opencode2");
}

#[test]
#[ignore = "needs the real agents"]
fn copilot() {
    check("copilot");
}

#[test]
#[ignore = "needs the real agents"]
fn qwen() {
    check("qwen");
}

fn building(program: &'static str) -> Desk {
    let desk = Desk::with(&[program]);
    desk.env.json(&format!("setup --agents {} --store --yes", program.trim_end_matches(['1', '2'])));
    desk
}

fn is_built(env: &TestEnv) -> bool {
    env.json("store list")["handoffs"][0]["turns"].as_u64() >= Some(2)
}

/// Types a command into a session that has had one turn.
fn builds_on(desk: &Desk, seat: &Seat<'_>, command: &str) {
    assert!(!is_built(&desk.env));
    seat.window.submit(command, || is_built(&desk.env));
    desk.env.json(&format!("store verify {}", seat.id));
}

fn run_headless(desk: &Desk, command: &[&str]) {
    let output = desk.env.command(command[0]).args(&command[1..]).arg(TASK).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[track_caller]
fn builds_after(program: &'static str, command: &[&str]) {
    let desk = building(program);
    run_headless(&desk, command);
    wait_until(|| is_built(&desk.env));
}

#[test]
#[ignore = "needs the real agents"]
fn the_end_of_a_headless_session_starts_a_build() {
    builds_after("claude", &["claude", "-p"]);
    builds_after("pi", &["pi", "-p"]);
    builds_after("gemini", &["gemini", "--model", "gemini-2.5-pro", "-p"]);
    builds_after("opencode1", &["opencode", "run"]);
    builds_after("opencode2", &["opencode", "run", "--standalone"]);
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_builds_a_session_that_eight_others_have_followed() {
    let mut desk = building("opencode2");
    desk.services.push(&["opencode", "service", "stop"]);
    for _ in 0..9 {
        assert!(!is_built(&desk.env));
        run_headless(&desk, &["opencode", "run"]);
    }
    wait_until(|| is_built(&desk.env));
}

#[test]
#[ignore = "needs the real agents"]
fn claude_builds_when_it_compacts() {
    let desk = building("claude");
    builds_on(&desk, &desk.claude(), "/compact");
}

#[test]
#[ignore = "needs the real agents"]
fn codex_builds_when_it_compacts_or_ends() {
    for command in ["/compact", "/quit"] {
        let desk = building("codex");
        let codex = desk.codex(&["codex", "--no-daemon"]);
        // Its window must outlive it.
        codex.window.tmux(&["set-option", "remain-on-exit", "on"]);
        builds_on(&desk, &codex, command);
    }
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_builds_when_it_compacts() {
    for program in ["opencode1", "opencode2"] {
        let mut desk = building(program);
        if program == "opencode2" {
            desk.services.push(&["opencode", "service", "stop"]);
        }
        builds_on(&desk, &desk.open(&["opencode"], |window| window.shows("Ask anything")), "/compact");
    }
}

/// OpenCode 2.x stops its server by signalling the group, so a listener can end before its session does.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the real agents"]
fn opencode_builds_although_its_listener_has_ended() {
    use rustix::process::{Pid, Signal, kill_process};

    let desk = building("opencode1");
    let seat = desk.open(&["opencode"], |window| window.shows("Ask anything"));
    let listener = || {
        std::fs::read_dir("/proc").unwrap().flatten().find_map(|process| {
            let words = std::fs::read_to_string(process.path().join("cmdline")).ok()?;
            let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
            words.contains(&format!("\0listen\0--agent\0opencode\0--session={}\0", seat.id)).then_some(pid)
        })
    };
    kill_process(seat.window.until("a listener", listener), Signal::TERM).unwrap();
    wait_until(|| listener().is_none());
    builds_on(&desk, &seat, "/compact");

    seat.prompt(TASK);
    seat.window.until("a new listener", listener);
}

#[test]
#[ignore = "needs the real agents"]
fn pi_builds_when_it_compacts() {
    let desk = building("pi");
    // Pi refuses to compact a session that is shorter than this.
    desk.env.write(".pi/agent/settings.json", r#"{ "compaction": { "keepRecentTokens": 1 } }"#);
    let command = ["pi", "--model", "anthropic/claude-sonnet-4-5"];
    builds_on(&desk, &desk.open(&command, |window| window.shows("claude-sonnet-4-5")), "/compact");
}
