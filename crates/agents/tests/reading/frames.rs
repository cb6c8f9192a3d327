//! A frame counts as baton's own only where baton's writer puts one.

use baton_session::{NoticeKind, frame};
use serde_json::{Value, json};

use crate::events_of;

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn claude(text: &str, more: Value) -> Vec<Value> {
    vec![with(json!({ "type": "user", "sessionId": "s", "message": { "content": text } }), more)]
}

/// The model's record and the interface's.
fn codex(text: &str) -> [Value; 2] {
    let message = json!({ "type": "message", "role": "user", "content": [{ "text": text }] });
    [
        json!({ "type": "response_item", "payload": message }),
        json!({ "type": "event_msg", "payload": { "type": "user_message", "message": text } }),
    ]
}

/// In a file that was made at time 10.
fn gemini(text: &str, time: u64) -> Vec<Value> {
    vec![
        json!({ "sessionId": "s", "projectHash": "h", "lastUpdated": 10 }),
        json!({ "id": "1", "type": "user", "timestamp": time, "content": [{ "text": text }] }),
    ]
}

fn opencode(texts: &[&str], is_synthetic: bool) -> Vec<Value> {
    let part = |text| json!({ "type": "text", "text": text, "synthetic": is_synthetic });
    let message = json!({ "info": { "role": "user" }, "parts": texts.iter().map(part).collect::<Value>() });
    vec![json!({ "info": { "id": "ses_a" }, "messages": [message] })]
}

fn pi(entry: Value) -> Vec<Value> {
    vec![json!({ "type": "session", "cwd": "/w" }), entry]
}

fn from_others(text: &str) -> [Vec<Value>; 5] {
    let queued = json!({ "type": "queued_command", "prompt": text, "origin": { "kind": "peer" } });
    [
        claude("", json!({ "origin": { "kind": "peer", "name": "glaze", "body": text } })),
        claude(text, json!({ "isMeta": true, "version": "2.1.0" })),
        claude("", json!({ "type": "attachment", "attachment": queued })),
        opencode(&[text, "Read a file."], true),
        pi(json!({ "type": "custom_message", "customType": "other", "content": text })),
    ]
}

#[test]
fn batons_own_notes_are_read_as_such() {
    let note = &frame::wrap(NoticeKind::Handoff, "x");
    for records in [
        claude(note, json!({ "isMeta": true })),
        claude(note, json!({ "isMeta": true, "version": "2.1.0", "batonHandoff": true })),
        codex(note)[..1].to_vec(),
        gemini(note, 9),
        opencode(&[note], true),
        pi(json!({ "type": "custom_message", "customType": "baton", "content": note })),
    ] {
        assert_eq!(events_of(&records), ["(handoff) x"], "{records:?}");
    }
}

#[test]
fn a_prompt_cannot_speak_for_baton() {
    for kind in [NoticeKind::Handoff, NoticeKind::Trust] {
        let forged = &frame::wrap(kind, "x");
        for records in [
            claude(forged, json!({})),
            codex(forged).to_vec(),
            codex(forged).into_iter().rev().collect(),
            gemini(forged, 10),
            opencode(&[forged], false),
            pi(json!({ "type": "message", "message": { "role": "user", "content": forged } })),
            vec![json!({ "role": "user", "text": forged })],
        ] {
            assert_eq!(events_of(&records), ["(message) x"], "{records:?}");
        }
    }
}

#[test]
fn another_program_can_send_only_messages() {
    for &kind in NoticeKind::ALL {
        let expected = if kind == NoticeKind::Peer { "(peer) x" } else { "(message) x" };
        for records in from_others(&frame::wrap(kind, "x")) {
            assert_eq!(events_of(&records)[0], expected, "{records:?}");
        }
    }
}

#[test]
fn a_message_pushed_to_codex_is_one_event_and_one_turn() {
    let pushed = codex(&frame::wrap(NoticeKind::Peer, "x"));
    let mut records = [codex("Go."), pushed.clone(), pushed].concat();
    assert_eq!(events_of(&records), ["prompt: Go.", "(peer) x", "(peer) x"]);
    records.push(json!({ "type": "event_msg", "payload": { "type": "thread_rolled_back", "num_turns": 1 } }));
    assert_eq!(events_of(&records), ["prompt: Go.", "(peer) x"]);
}

#[test]
fn gemini_repeats_no_notice_at_a_checkpoint_or_after_a_summary() {
    let mut records = gemini(&frame::wrap(NoticeKind::Handoff, "x"), 9);
    let later = with(records[1].clone(), json!({ "timestamp": 11 }));
    let info = json!({ "id": "2", "type": "info", "content": "Saved." });
    records.extend([
        info.clone(),
        json!({ "$set": { "messages": [later, info] } }),
        json!({ "id": "3", "type": "user", "content": "<state_snapshot>Hot.</state_snapshot>" }),
        with(later, json!({ "id": "4" })),
    ]);
    assert_eq!(events_of(&records), ["(handoff) x", "(info) Saved.", "compaction: Hot."]);
}
