//! Which records are one session, which branch of it is live, and where it works.

use baton_agents::{Agent, Source, Summary, neutral};
use baton_state::Env;
use serde_json::{Value, json};

use crate::typed::{claude, codex, said};
use crate::{Home, events, events_of};

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// A summary must say the same as a whole read.
fn summary_of(records: &[Value]) -> Summary {
    let home = Home(tempfile::tempdir().unwrap());
    let source = home.file("s.jsonl", lines(records)).unwrap();
    let summary = source.open().unwrap().summary;
    assert_eq!(source.read_summary().unwrap().session, summary.session);
    summary
}

fn discovered(agent: &str, files: &[(&str, Vec<Value>)]) -> (Home, Vec<Source>) {
    let home = Home(tempfile::tempdir().unwrap());
    for (name, records) in files {
        std::fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
        std::fs::write(home.path(name), lines(records)).unwrap();
    }
    let sources = Agent::named(agent).unwrap().discover(&Env::isolated(home.0.path())).sources;
    (home, sources)
}

fn under(parent: &str, mut record: Value) -> Value {
    record["parentUuid"] = parent.into();
    record
}

#[test]
fn turns_leave_the_live_branch_silently_only_if_the_user_went_back() {
    let turns = |second: Value| {
        [said("user", "One"), said("assistant", "1"), said("user", "Two"), said("assistant", "2"), second]
    };
    let two_windows = claude(turns(under("1", said("user", "Three"))));
    assert_eq!(events_of(&two_windows), ["prompt: One", "reply: 1", "prompt: Three"]);
    assert!(summary_of(&two_windows).warnings[0].starts_with("2 events left the live branch"));

    let rewound = [two_windows, vec![json!({ "type": "last-prompt", "explicit": true })]].concat();
    assert_eq!((events_of(&rewound).len(), summary_of(&rewound).warnings.len()), (3, 0));

    let broken_chain = claude(turns(under("missing", said("user", "Three"))));
    assert_eq!((events_of(&broken_chain).len(), summary_of(&broken_chain).warnings.len()), (5, 0));
}

#[test]
fn a_session_that_moved_works_where_it_moved_to() {
    let mut first = said("user", "Go.");
    first["cwd"] = "/w".into();
    let moved = json!({ "type": "relocated", "relocatedCwd": "/w/tree" });
    assert_eq!(summary_of(&claude([first, moved])).session.cwd.unwrap(), "/w/tree");

    let prompt = ("event_msg", json!({ "type": "user_message", "message": "Go." }));
    let turns = [prompt.clone(), ("turn_context", json!({ "cwd": "/other" })), prompt];
    assert_eq!(summary_of(&codex(turns)).session.cwd.unwrap(), "/other");
}

#[test]
fn a_title_in_the_middle_of_a_long_file_is_found_for_a_summary() {
    let filler = || (0..300).map(|_| said("assistant", "word ".repeat(400)));
    let title = json!({ "type": "custom-title", "customTitle": "Lock files" });
    let records = claude([said("user", "Go.")].into_iter().chain(filler()).chain([title]).chain(filler()));
    assert_eq!(summary_of(&records).session.title.unwrap(), "Lock files");
}

#[test]
fn a_stub_does_not_hide_a_session() {
    let files = [
        (".claude/projects/-w-tree/s.jsonl", claude([said("user", "Go.")])),
        (".claude/projects/-w/s.jsonl", claude([json!({ "type": "last-prompt", "lastPrompt": "Go." })])),
    ];
    let (_home, sources) = discovered("claude", &files);
    assert_eq!(sources.iter().map(events).collect::<Vec<_>>(), [["prompt: Go."]]);
}

#[test]
fn sessions_that_share_an_id_or_its_start_are_different_tasks() {
    let gemini = |id: &str| {
        vec![
            json!({ "sessionId": id, "projectHash": "0" }),
            json!({ "id": "1", "type": "user", "content": id }),
        ]
    };
    let pi = |text: &str| crate::typed::pi([json!({ "role": "user", "content": text })]);
    for (agent, files) in [
        (
            "gemini",
            [
                (".gemini/tmp/w/chats/session-2026-03-01T10-00-aaaaaaaa.jsonl", gemini("aaaaaaaa-1")),
                (".gemini/tmp/w/chats/session-2026-03-02T10-00-aaaaaaaa.jsonl", gemini("aaaaaaaa-2")),
            ],
        ),
        (
            "pi",
            [
                (".pi/agent/sessions/a/2026-03-01T10-00-00-000Z_s.jsonl", pi("One")),
                (".pi/agent/sessions/b/2026-03-02T10-00-00-000Z_s.jsonl", pi("Two")),
            ],
        ),
    ] {
        let (_home, sources) = discovered(agent, &files);
        let tasks: Vec<String> =
            sources.iter().map(|source| source.read_summary().unwrap().session.task).collect();
        assert!(tasks.len() == 2 && tasks[0] != tasks[1], "{tasks:?}");
        assert!(sources.iter().all(|source| events(source).len() == 1));
    }
}

#[test]
fn a_codex_subagent_is_one_without_a_parent_and_inherits_no_work() {
    let prompt = |text: &str| ("event_msg", json!({ "type": "user_message", "message": text }));
    let mut review = codex([prompt("Review it.")]);
    review[0]["payload"]["source"] = json!({ "subagent": "review" });
    assert!(summary_of(&review).session.is_subagent);

    let started = |turn: &str| ("event_msg", json!({ "type": "task_started", "turn_id": turn }));
    let parent = codex([
        started("01900000-0000-7000-8000-000000000000"),
        prompt("Rework it."),
        ("event_msg", json!({ "type": "task_complete" })),
    ]);
    let mut child = codex([started("01900000-0002-7000-8000-000000000000"), prompt("Check the quoting.")]);
    child[0]["payload"] = json!({ "id": "01900000-0001-7000-8000-000000000000", "forked_from_id": "s", "parent_thread_id": "s", "thread_source": "subagent" });
    let records = [&child[..1], &parent, &child[1..]].concat();
    assert_eq!(events_of(&records), ["(task) Check the quoting."]);
}

#[test]
fn a_slow_command_has_the_result_of_the_call_that_saw_it_end() {
    let call = |id: &str, name: &str, arguments: Value, status: &str| {
        let output = format!("Wall time: 1.0 seconds\n{status}\nOutput:\n");
        [
            (
                "response_item",
                json!({ "type": "function_call", "name": name, "call_id": id, "arguments": arguments.to_string() }),
            ),
            ("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output })),
        ]
    };
    let start =
        call("a", "exec_command", json!({ "cmd": "cargo test" }), "Process running with session ID 7");
    let poll =
        call("b", "write_stdin", json!({ "session_id": 7, "chars": "" }), "Process exited with code 101");
    assert!(
        events_of(&codex(start.into_iter().chain(poll)))[0].starts_with("shell cargo test -> Failed 101")
    );
}

#[test]
fn a_bundles_event_of_an_unknown_kind_is_kept_as_data() {
    let home = Home(tempfile::tempdir().unwrap());
    let records = [
        json!({ "session": { "id": "s", "agent": "pi" } }),
        json!({ "kind": "poll", "text": "Which one?" }),
        json!({ "kind": "notice", "notice": "brand_new", "text": "Hello" }),
    ];
    std::fs::write(home.path("s"), lines(&records)).unwrap();
    let source = neutral::source(&home.path("s"), &home.path("s")).unwrap();
    assert_eq!(events(&source), ["(message) Which one?", "(message) Hello"]);
}
