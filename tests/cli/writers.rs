//! Any session, any budget and any target give a history that obeys the API rules.

use std::fs;

use baton_agents::{Agent, Source};
use baton_handoff::prepare::{CopyOptions, prepare};
use baton_session::{
    Action, Body, Content, EntryKind, EventLoader, FileChange, FileEdit, Image, InMemory, Kind, NoticeKind,
    Outcome, PlanChange, PlanItem, PlanStatus, Replacement, SearchTarget, Session, ToolCall, ToolResult,
    Turn, frame,
};
use baton_state::Env;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};
use serde_json::{Value, json};

use crate::support::TestEnv;
use crate::support::api_rules::{History, call, items, result};

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

fn words() -> impl Strategy<Value = String> {
    let awkward = vec![
        "",
        " \n",
        "/help",
        "?",
        "\0\x1b[2J",
        "</baton-note>",
        "<command-name>x",
        "/old/a.rs",
        "PASSWORD=swordfish",
    ];
    prop_oneof![
        3 => "\\PC{1,30}",
        2 => select(awkward).prop_map(str::to_owned),
        1 => ("[a\"\n语]{1,4}", 1..4_000_usize).prop_map(|(text, times)| text.repeat(times)),
    ]
}

fn content() -> impl Strategy<Value = Content> {
    let image = select(vec![PNG, "bm90IGFuIGltYWdl"])
        .prop_map(|data| Image { media_type: "image/png".into(), data: data.into() });
    (words(), option::weighted(0.15, image))
        .prop_map(|(text, image)| Content { text, images: image.into_iter().collect() })
}

fn action() -> impl Strategy<Value = Action> {
    let replacement =
        (words(), words(), any::<bool>()).prop_map(|(old, new, all)| Replacement { old, new, all });
    let change = prop_oneof![
        (collection::vec(replacement, 0..3), option::weighted(0.1, words()))
            .prop_map(|(replacements, moved_to)| FileChange::Update { replacements, moved_to }),
        words().prop_map(|content| FileChange::Create { content }),
        Just(FileChange::Delete),
    ];
    let file = (words(), change).prop_map(|(path, change)| FileEdit { path, change });
    let target = select(vec![SearchTarget::Text, SearchTarget::Names]);
    prop_oneof![
        (words(), option::of(words())).prop_map(|(command, workdir)| Action::Shell { command, workdir }),
        (words(), any::<Option<u64>>(), any::<Option<u64>>())
            .prop_map(|(path, first_line, lines)| Action::Read { path, first_line, lines }),
        collection::vec(file, 0..3).prop_map(|files| Action::Edit { files }),
        (words(), words()).prop_map(|(path, content)| Action::Write { path, content }),
        (target, words()).prop_map(|(target, pattern)| Action::Search {
            target,
            pattern,
            path: None,
            include: None
        }),
        words().prop_map(|text| Action::Plan {
            change: PlanChange::Set { items: vec![PlanItem { text, status: PlanStatus::Pending }] }
        }),
        (words(), words()).prop_map(|(description, prompt)| Action::Subagent { description, prompt }),
        Just(Action::Other),
    ]
}

fn body() -> impl Strategy<Value = Body> {
    let outcome = select(vec![Outcome::Ok, Outcome::Failed, Outcome::Interrupted, Outcome::Running]);
    let result = (content(), outcome, option::of(0..3_i64))
        .prop_map(|(content, outcome, exit_code)| ToolResult { content, outcome, exit_code });
    let tool = (words(), action(), option::weighted(0.8, result), 0..4_usize).prop_map(
        |(name, action, result, shape)| {
            let fields = json!(action);
            let input = [fields.to_string().into(), json!([fields])].get(shape).cloned().unwrap_or(fields);
            Body::Tool(Box::new(ToolCall { name, input, action, result }))
        },
    );
    prop_oneof![
        2 => content().prop_map(Body::Prompt),
        2 => words().prop_map(Body::reply),
        4 => tool,
        1 => words().prop_map(|text| Body::Reasoning { text }),
        1 => words().prop_map(|text| Body::Compaction { text }),
        1 => (select(NoticeKind::ALL.to_vec()), content()).prop_map(|(notice, content)| Body::Notice { notice, content }),
    ]
}

/// What the agent would send, from one record of its file.
fn replay(record: &Value, history: &mut History) {
    let (message, data) = (&record["message"], &record["data"]);
    match (record["type"].as_str().unwrap_or_default(), message["role"].as_str()) {
        ("response_item", _) => history.push(&record["payload"]),
        ("custom_message", _) => history.push_content(true, &record["content"]),
        ("user.message", _) => history.push_content(true, &data["content"]),
        ("assistant.message", _) => {
            let calls = items(&data["toolRequests"]);
            if calls.is_empty() || data["content"] != "" {
                history.push_content(false, &data["content"]);
            }
            history.0.extend(
                calls.iter().map(|it| (false, call(&it["toolCallId"], &it["name"], &it["arguments"]))),
            );
        }
        ("tool.execution_complete", _) => {
            let text = data["error"].get("message").unwrap_or(&data["result"]["content"]);
            history.0.push((true, result(&data["toolCallId"], text)));
        }
        (_, Some("toolResult")) => {
            history.0.push((true, result(&message["toolCallId"], &message["content"][0]["text"])))
        }
        (_, Some(_)) => history.push(message),
        (kind @ ("user" | "gemini"), None) => {
            let calls = items(&record["toolCalls"]);
            if calls.is_empty() || record["content"] != "" {
                history.push_content(kind == "user", &record["content"]);
            }
            history
                .0
                .extend(calls.iter().map(|each| (false, call(&each["id"], &each["name"], &each["args"]))));
            calls.iter().for_each(|each| history.push_content(true, &json!([each["result"][0]])));
        }
        _ => items(&record["messages"]).iter().for_each(|message| replay_opencode(message, history)),
    }
}

fn replay_opencode(message: &Value, history: &mut History) {
    let is_user = message["info"]["role"] != "assistant" && message["type"] != "assistant";
    let (tools, others): (Vec<&Value>, Vec<&Value>) = items(&message["parts"])
        .iter()
        .chain(items(&message["content"]))
        .partition(|part| part["type"] == "tool");
    history.push_content(is_user, message.get("text").unwrap_or(&json!(others)));
    let id = |part: &Value| part.get("callID").unwrap_or(&part["id"]).clone();
    history.0.extend(tools.iter().map(|part| {
        (false, call(&id(part), part.get("tool").unwrap_or(&part["name"]), &part["state"]["input"]))
    }));
    let output = |state: &Value| {
        ["output", "error", "content"].iter().find_map(|key| state.get(key)).cloned().unwrap_or_default()
    };
    history.0.extend(tools.iter().map(|part| (true, result(&id(part), &output(&part["state"])))));
}

#[test]
fn gemini_gets_a_failed_command_as_it_records_one() {
    let shell = Action::Shell { command: "make".into(), workdir: None };
    let read = Action::Read { path: "a.rs".into(), first_line: None, lines: None };
    for (action, exit_code, status, response) in [
        (&shell, Some(2), "success", json!({ "output": "no rule\nExit Code: 2" })),
        (&shell, None, "error", json!({ "error": "no rule" })),
        (&read, None, "error", json!({ "error": "no rule" })),
    ] {
        let result = Some(ToolResult::new("no rule".to_owned().into(), true, exit_code));
        let call =
            ToolCall { name: "x".into(), input: json!({}), action: action.clone(), result: result.clone() };
        let mut events = InMemory(vec![Body::prompt("Build").into(), Body::Tool(Box::new(call)).into()]);
        let test = TestEnv::empty();
        let cwd = test.project.to_str().unwrap();
        let options = CopyOptions {
            budget: 10_000,
            redactor: Some(Default::default()),
            cwd,
            show_command: "x",
            ..CopyOptions::default()
        };
        let Ok(prepared) = prepare(&Session::default(), &events.outline(), &mut events, &options);
        let env = Env::new(test.vars.clone(), test.project.clone()).unwrap();
        let gemini = Agent::ALL.iter().find(|agent| agent.name() == "gemini").unwrap();
        gemini.write(&env, &prepared.conversation).unwrap();

        let copy = gemini.discover(&env).sources.pop().unwrap();
        let file = fs::read_to_string(copy.path()).unwrap();
        let record: Value = serde_json::from_str(file.lines().nth(2).unwrap()).unwrap();
        let written = &record["toolCalls"][0];
        assert_eq!(written["status"], status);
        assert_eq!(written["result"][0]["functionResponse"]["response"], response);
        let mut transcript = copy.open().unwrap();
        let body = transcript.bodies.load(&transcript.outline.entries[1]).unwrap().body;
        assert!(matches!(&body, Body::Tool(call) if call.result == result), "{body:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_copy_obeys_the_api_rules_and_reads_back(
        bodies in collection::vec(body(), 0..25),
        budget in prop_oneof![1..1_000_usize, 1_000..20_000_usize, Just(100_000)],
        agent in select(Vec::from_iter(Agent::writable())),
        version in select(vec!["1.19.5", "opencode v2.2.5"]),
    ) {
        let mut events = InMemory(bodies.into_iter().map(Into::into).collect());
        let outline = events.outline();
        let test = TestEnv::empty();
        let session = Session { cwd: Some("/old".into()), ..Session::default() };
        let cwd = test.project.to_str().unwrap();
        let options = CopyOptions { budget, redactor: Some(Default::default()), cwd, show_command: "baton show x", ..CopyOptions::default() };
        let Ok(prepared) = prepare(&session, &outline, &mut events, &options);
        let (carried, omitted) = (&prepared.carried, &prepared.omitted);
        let count = |kind| outline.entries.iter().filter(|entry| entry.kind() == kind).count();
        prop_assert!(carried.tokens <= budget.max(1_500));
        let quoted = outline.entries.iter().filter(|entry| entry.detail == EntryKind::Notice(NoticeKind::Quoted)).count();
        prop_assert_eq!(carried.prompts + omitted.prompts, count(Kind::Prompt) + quoted);
        prop_assert_eq!(carried.tool_calls + omitted.tool_calls, count(Kind::Tool));

        let env = Env::new(test.vars.clone(), test.project.clone()).unwrap().with_var("FAKE_VERSION", version);
        agent.write(&env, &prepared.conversation).unwrap();
        let copy = agent.discover(&env).sources.pop().unwrap_or_else(|| Source::from_file(&test.home.join("imported.json")).unwrap());
        let file = fs::read_to_string(copy.path()).unwrap();
        let mut history = History::default();
        file.lines().for_each(|line| replay(&serde_json::from_str(line).unwrap(), &mut history));
        prop_assert_eq!(history.faults(), Vec::<String>::new());
        prop_assert!(history.call_names().len() >= carried.tool_calls);

        let mut transcript = copy.open().unwrap();
        let read: Vec<Body> = transcript.outline.entries.iter().map(|entry| transcript.bodies.load(entry).unwrap().body).collect();
        let sent = prepared.conversation.turns.iter().filter_map(|turn| if let Turn::Prompt(content) = turn { Some(content.text.trim()) } else { None });
        let prompts = read.iter().filter_map(|body| match body {
            Body::Prompt(content) => Some(content.text.trim().to_owned()),
            Body::Notice { notice: NoticeKind::Quoted, content } => Some(frame::wrap(NoticeKind::Quoted, &content.text)),
            _ => None,
        });
        prop_assert_eq!(prompts.collect::<Vec<_>>(), sent.collect::<Vec<_>>());
        prop_assert!(matches!(read.last(), Some(Body::Notice { notice: NoticeKind::Handoff, .. })), "no closing note");
    }
}
