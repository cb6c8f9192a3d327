//! After `baton setup`, messages reach each real agent's model and its screen.

use std::time::{Duration, Instant};

use baton_agents::Agent;
use baton_state::Env;
use serde_json::json;

use super::desk::{Desk, FROM_AN_AGENT, approve};
use super::mock::Step;
use crate::support::column;

#[test]
#[ignore = "needs the real agents"]
fn claude_asks_codex_and_gets_an_answer() {
    let mut desk = Desk::with(&["claude", "codex"]);
    desk.services.push(&["codex", "app-server", "daemon", "stop"]);
    let (claude, codex) = (desk.claude(), desk.codex(&["codex"]));
    let (question, answer) = ("Which gain is right?", "A gain of four.");
    claude.model.on(
        "Ask Codex.",
        Step::Call("mcp__baton__send", json!({ "session_id": codex.id, "text": question })),
    );
    codex
        .model
        .on(question, Step::Call("mcp__baton.send", json!({ "session_id": claude.id, "text": answer })));
    claude.prompt("Ask Codex.");
    approve(&codex);
    codex.gets(question, FROM_AN_AGENT);
    assert!(codex.hears(question).contains(&format!("From claude session {}", claude.id)));
    claude.gets(answer, FROM_AN_AGENT);
    assert!(claude.hears(answer).contains(&format!("From codex session {}", codex.id)));
}

#[test]
#[ignore = "needs the real agents"]
fn claude_is_known_after_clear() {
    let desk = Desk::with(&["claude"]);
    let mut claude = desk.claude();
    let cleared = || claude.listed(|session| session["id"] != claude.id && session["presence"] == "live");
    claude.window.submit("/clear", || cleared().is_some());
    claude.id = cleared().unwrap()["id"].as_str().unwrap().to_owned();
    claude.prompt("A fresh start.");
    claude.finishes_turn(1);
    claude.is_told("mcp__baton__set_session_name", || ());
}

#[test]
#[ignore = "needs the real agents"]
fn codex_without_its_daemon_is_woken() {
    let desk = Desk::with(&["codex"]);
    let codex = desk.codex(&["codex", "--no-daemon"]);
    codex.is_told("mcp__baton.set_session_name", || approve(&codex));
}

#[test]
#[ignore = "needs the real agents"]
fn a_codex_thread_is_closed_although_nobody_heard_of_its_end() {
    let mut desk = Desk::with(&["codex"]);
    desk.services.push(&["codex", "app-server", "daemon", "stop"]);
    let codex = desk.codex(&["codex"]);
    desk.env.json("service stop");
    let (agent, id) = (Agent::named("codex").unwrap(), codex.id.clone());
    let has_window = || agent.has_window(&Env::isolated(&desk.env.home), &id) == Some(true);
    assert!(has_window());
    drop(codex);
    crate::live::until("the window to be gone", || !has_window());
    let closed = Instant::now();
    while !agent.running(&Env::isolated(&desk.env.home)).is_empty() {
        assert!(closed.elapsed() < Duration::from_secs(300), "the thread is never unloaded");
        std::thread::sleep(Duration::from_secs(1));
    }
    assert!(!column(&desk.env.json("live")["sessions"], "presence").contains(&"live".to_owned()));
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_1_is_woken() {
    let desk = Desk::with(&["opencode1"]);
    let opencode = desk.open(&["opencode"], |window| window.shows("Ask anything"));
    opencode.is_told("baton_set_session_name", || ());
    opencode.gets_feed_after_a_call();
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_2_is_woken() {
    let mut desk = Desk::with(&["opencode2"]);
    desk.services.push(&["opencode", "service", "stop"]);
    let opencode = desk.open(&["opencode"], |window| window.shows("Ask anything"));
    opencode.is_told("baton_set_session_name", || ());
    opencode.gets_feed_after_a_call();
}

#[test]
#[ignore = "needs the real agents"]
fn pi_is_woken() {
    let desk = Desk::with(&["pi"]);
    let pi = desk
        .open(&["pi", "--model", "anthropic/claude-sonnet-4-5"], |window| window.shows("claude-sonnet-4-5"));
    pi.is_told("baton_set_session_name", || ());
    pi.gets_feed_after_a_call();
}

#[test]
#[ignore = "needs the real agents"]
fn gemini_is_told_at_its_next_prompt() {
    let desk = Desk::with(&["gemini"]);
    let gemini = desk
        .open(&["gemini", "--model", "gemini-2.5-pro", "--yolo"], |window| window.shows("Type your message"));
    gemini.is_told("mcp_baton_set_session_name", || gemini.prompt("Any news"));
}

#[test]
#[ignore = "needs the real agents"]
fn copilot_is_told_at_its_next_prompt() {
    let desk = Desk::with(&["copilot"]);
    let copilot = desk.open(&["copilot", "--allow-all-tools"], |window| window.shows("open sidebar"));
    copilot.is_told("baton-set_session_name", || copilot.prompt("Any news"));
}

#[test]
#[ignore = "needs the real agents"]
fn qwen_is_woken_also_after_clear() {
    let desk = Desk::with(&["qwen"]);
    let mut qwen = desk.open(&["qwen", "--yolo"], |window| window.shows("Type your message"));
    let cleared = || qwen.listed(|session| session["id"] != qwen.id && session["can_wake"] == true);
    qwen.window.submit("/clear", || cleared().is_some());
    qwen.id = cleared().unwrap()["id"].as_str().unwrap().to_owned();
    qwen.prompt("A fresh start.");
    qwen.finishes_turn(1);
    qwen.is_told("mcp__baton__set_session_name", || ());
}
