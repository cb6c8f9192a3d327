use baton_session::{Action, Body, NoticeKind, PlanChange, PlanStatus};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Pack, call, plan, rounding, shell, write};

#[test]
fn it_says_what_the_session_shows() {
    let file = Pack::new().json(rounding());
    assert_eq!(
        file["state"],
        json!({
            "status": "IN_PROGRESS", "current_action": "Seed the database", "ended": "finished",
            "last_reply": "The database is down.", "completed_work": ["Round half up"],
            "pending_work": ["Seed the database", "Document it"], "blockers": [], "unknowns": [],
        })
    );
    let refused = "psql -f seed.sql failed (exit 2): connection refused";
    assert_eq!(
        file["errors"],
        json!([
            { "error": "cargo test failed (exit 101): 1 failed", "timestamp": "unknown", "resolved": true, "event": 2, "resolved_by_event": 4 },
            { "error": refused, "timestamp": "unknown", "resolved": false, "event": 5 },
        ])
    );
    assert_eq!(
        file["evidence"],
        json!({
            "verified": [{ "claim": "cargo test | tail passed", "event": 4, "status": "passed" }],
            "observed": [{ "claim": "changed src/cart.rs", "event": 3 }, { "claim": "marked done: Round half up", "event": 6 }],
            "unresolved": [{ "claim": refused, "event": 5 }],
        })
    );
    assert_eq!(file["execution"]["changed_files"], json!(["src/cart.rs"]));
    assert_eq!(file["next_action"]["objective"], "Seed the database");
    assert_eq!(file["next_action"]["verification"], json!(["cargo test | tail"]));
}

#[test]
fn what_the_session_does_not_say_is_unknown_or_absent() {
    for bodies in [vec![], vec![Body::prompt("Hi"), Body::reply("Which file?")]] {
        let file = Pack::new().json(bodies);
        assert_eq!([&file["state"]["current_action"], &file["next_action"]["objective"]], ["unknown"; 2]);
        assert_eq!(file["state"]["status"], "ACTIVE");
        assert_eq!(file["execution"], json!({ "changed_files": [] }));
        assert_eq!(file["checkpoint"].get("predecessor_checkpoint"), None);
    }
}

#[test]
fn only_a_check_of_the_files_as_they_are_verifies() {
    let after = |later: Vec<Body>| {
        let checked = vec![Body::prompt("Go"), write("a"), shell("cargo clippy", "", 0)];
        let file = Pack::new().json([checked, later, vec![Body::reply("Done")]].concat());
        let events: Vec<&Value> =
            file["evidence"]["verified"].as_array().unwrap().iter().map(|claim| &claim["event"]).collect();
        json!([file["state"]["status"], events])
    };
    let test = || shell("cargo test", "", 0);
    assert_eq!(after(vec![test()]), json!(["COMPLETED", [3, 4]]));
    assert_eq!(after(vec![write("b"), test()]), json!(["COMPLETED", [5]]));
    assert_eq!(after(vec![test(), write("b")]), json!(["ACTIVE", []]));
    assert_eq!(after(vec![Body::prompt("Now deploy")]), json!(["ACTIVE", [3]]));
    assert_eq!(after(vec![shell("cargo clippy", "", 1)]), json!(["IN_PROGRESS", []]));
    assert_eq!(after(vec![shell("cargo clippy | wc -l", "7", 0)]), json!(["IN_PROGRESS", []]));
}

#[test]
fn a_rerun_with_no_clear_result_resolves_nothing() {
    let file = Pack::new().json(vec![shell("pytest", "", 1), shell("pytest | wc -l", "7", 0)]);
    assert_eq!(
        file["errors"],
        json!([{ "error": "pytest failed (exit 1)", "timestamp": "unknown", "event": 1 }])
    );
}

#[test]
fn a_request_that_was_cut_short_is_next() {
    let limit = || Body::notice(NoticeKind::RateLimited, "Usage limit reached");
    let file =
        Pack::new().json([vec![limit()], rounding(), vec![Body::prompt("Revert it"), limit()]].concat());
    assert_eq!(file["next_action"]["objective"], "Revert it");
    let resolved: Vec<&Value> =
        file["errors"].as_array().unwrap().iter().map(|error| &error["resolved"]).collect();
    assert_eq!(resolved, [true, true, false, false]);
}

#[test]
fn completed_work_outlives_its_plan_unless_it_is_reopened() {
    let change = |change, output| call("Task", Action::Plan { change }, output, 0);
    let file = Pack::new().json(vec![
        plan(&[("a", "completed"), ("b", "completed")]),
        plan(&[("b", "pending")]),
        change(PlanChange::Add { text: "c".into() }, "Task #7 created"),
        change(PlanChange::Update { id: "7".into(), text: None, status: Some(PlanStatus::Completed) }, ""),
    ]);
    assert_eq!(
        json!([file["state"]["completed_work"], file["state"]["pending_work"]]),
        json!([["a", "c"], ["b"]])
    );
}

#[test]
fn the_hash_follows_the_state_alone_and_can_be_recomputed() {
    let first = Pack::new().json(rounding());
    let second = Pack { id: "h2", predecessor: Some("earlier"), ..Pack::new() }.json(rounding());
    let changed = Pack::new().json([rounding(), vec![write("b")]].concat());
    let [hash, same, other] = [&first, &second, &changed].map(|file| &file["checkpoint"]["state_hash"]);
    assert!(hash == same && hash != other);
    assert_eq!(second["checkpoint"]["predecessor_checkpoint"], "earlier");
    assert_ne!(first["checkpoint"]["checkpoint_id"], second["checkpoint"]["checkpoint_id"]);
    assert_eq!(first["checkpoint"]["checkpoint_id"], Pack::new().record(rounding()).checkpoint_id());

    let keys = "capabilities decisions errors evidence execution input_contract next_action state";
    let mut state: Value = keys.split(' ').map(|key| (key, first[key].clone())).collect();
    state.sort_all_objects();
    assert_eq!(*hash, hex::encode(Sha256::digest(state.to_string())));
}

#[test]
fn a_long_session_gives_a_short_record_that_counts_the_rest() {
    let long = "x".repeat(2_000);
    let file = Pack::new().json((0..1_000).map(|n| shell(&format!("tool{n} {long}"), &long, 1)).collect());
    assert!(file.to_string().len() < 150_000);
    assert_eq!(
        file["state"]["unknowns"],
        json!([
            { "unknown": "further programs or MCP servers, for which there was no room" },
            { "unknown": "950 earlier errors not listed" },
        ])
    );
}
