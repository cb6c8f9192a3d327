//! A task leaves a real agent at its limit, and that agent is told.

use std::time::Duration;

use serde_json::json;

use super::desk::{Desk, Seat};
use super::mock::Step;
use crate::support::column;

const LAST: &str = "One more thing.";
/// Just long enough to count as a limit.
const WAIT_SECONDS: u64 = 65;

/// `failures` is how many requests must fail before the agent gives up or waits.
fn hit_limit(seat: &Seat<'_>, failures: usize, retry_after: Option<u64>) {
    (0..failures).for_each(|_| seat.model.on(LAST, Step::RateLimit(retry_after)));
    seat.window.submit(LAST, || seat.model.steps_left() < failures);
}

fn go_on_in_claude(desk: &Desk, seat: &Seat<'_>) {
    seat.window.shows("To go on in Claude Code");
    let run = desk.env.run("resume --in claude -- -p 'Carry on.'");
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{run}");
}

fn is_told_on_typing(seat: &Seat<'_>) {
    seat.prompt("Where were we?");
    seat.window.shows("moved on to Claude Code");
    assert_eq!((seat.heard("moved on to"), seat.heard("To go on in")), (None, None));
}

fn opencode_does_not_retry(desk: &Desk) {
    let opencode = desk.open(&["opencode"], |window| window.shows("Ask anything"));
    hit_limit(&opencode, 1, Some(WAIT_SECONDS));
    go_on_in_claude(desk, &opencode);
    std::thread::sleep(Duration::from_secs(WAIT_SECONDS + 5));
    assert_eq!(opencode.heard(LAST), None);
    is_told_on_typing(&opencode);
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_1_does_not_go_on_once_the_task_has_left() {
    opencode_does_not_retry(&Desk::with(&["opencode1", "claude"]));
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_2_does_not_go_on_once_the_task_has_left() {
    let mut desk = Desk::with(&["opencode2", "claude"]);
    desk.services.push(&["opencode", "service", "stop"]);
    opencode_does_not_retry(&desk);
}

#[test]
#[ignore = "needs the real agents"]
fn pi_shows_the_way_on_and_where_the_task_went() {
    let desk = Desk::with(&["pi", "claude"]);
    let pi = desk
        .open(&["pi", "--model", "anthropic/claude-sonnet-4-5"], |window| window.shows("claude-sonnet-4-5"));
    hit_limit(&pi, 4, None);
    go_on_in_claude(&desk, &pi);
    is_told_on_typing(&pi);
}

#[test]
#[ignore = "needs the real agents"]
fn gemini_shows_the_way_on_and_where_the_task_went() {
    let desk = Desk::with(&["gemini", "claude"]);
    let gemini = desk
        .open(&["gemini", "--model", "gemini-2.5-pro", "--yolo"], |window| window.shows("Type your message"));
    hit_limit(&gemini, 1, None);
    let stop = regex::Regex::new(r"(\d)\. Stop").unwrap();
    let key =
        gemini.window.until("the question", || Some(stop.captures(&gemini.window.screen())?[1].to_owned()));
    gemini.window.answer(&key, |screen| !stop.is_match(screen));
    go_on_in_claude(&desk, &gemini);
    is_told_on_typing(&gemini);
}

#[test]
#[ignore = "needs the real agents"]
fn claude_shows_the_way_on_and_its_unused_copies_are_pruned() {
    for opencode in ["opencode1", "opencode2"] {
        let desk = Desk::with(&["claude", "codex", opencode]);
        let claude = desk.claude();
        hit_limit(&claude, 1, None);
        claude.window.shows("baton: To go on in Codex, run: baton resume --in codex");
        claude.prompt("Try again.");
        assert_eq!(claude.heard("To go on in"), None);

        claude.finishes_turn(2);
        let copies =
            ["opencode", "codex"].map(|agent| desk.env.json(&format!("resume --in {agent}"))["id"].take());
        let pruned = desk.env.json("prune --yes");
        assert_eq!(json!(column(&pruned["removed"], "id")), json!([copies[1], copies[0]]));
        assert_eq!(column(&desk.env.json("list")["sessions"], "id"), [claude.id.as_str()]);
    }
}
