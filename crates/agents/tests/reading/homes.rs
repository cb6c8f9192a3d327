//! Every folder in the testkit's `fixtures/homes`, whichever agent it is for.

use std::fmt::Write as _;
use std::io::Read;

use baton_agents::{Agent, Source};
use baton_session::{Action, Body, EventLoader};
use baton_testkit::BESIDE_SESSIONS;

use crate::{Home, describe};

fn home_of(agent: &str) -> Home {
    let home = Home(tempfile::tempdir().unwrap());
    baton_testkit::install_home(agent, home.0.path());
    home
}

fn report(source: &Source) -> String {
    let mut transcript = source.open().unwrap();
    let (summary, session) = (&transcript.summary, &transcript.summary.session);
    assert_eq!(source.read_summary().unwrap().session, *session);
    let mut text = format!("# {}\n", session.reference());
    let facts = [
        ("title", session.title.clone()),
        ("cwd", session.cwd.clone()),
        ("model", session.model.clone()),
        ("parent", session.parent.clone()),
        (
            "started",
            transcript.bodies.load(&transcript.outline.entries[0]).unwrap().at.map(|it| it.to_string()),
        ),
        ("resumable", summary.is_resumable.then(|| "yes".to_owned())),
        ("limit", summary.quota.limit.as_ref().map(|it| format!("until {:?}", it.resets_at))),
        ("changed", Some(transcript.outline.files_changed(session.cwd.as_deref()).join(" "))),
        ("unknown", Some(Vec::from_iter(source.unknown_records().unwrap()).join(" "))),
        ("warnings", Some(summary.warnings.join("; "))),
    ];
    for (name, value) in facts {
        value.iter().filter(|it| !it.is_empty()).for_each(|value| writeln!(text, "{name}: {value}").unwrap());
    }
    let mut calls = baton_agents::ModelCalls::default();
    calls.append(&transcript.calls);
    calls
        .calls
        .iter()
        .for_each(|call| writeln!(text, "{}: {:?}", calls.model_of(call), call.tokens).unwrap());
    for entry in &transcript.outline.entries {
        let body = transcript.bodies.load(entry).unwrap().body;
        writeln!(text, "- {}", describe(&body).replace('\n', "⏎")).unwrap();
        if let Body::Tool(call) = body
            && let Action::Edit { files } = call.action
        {
            writeln!(text, "  {}", serde_json::json!(files)).unwrap();
        }
    }
    let embedded = summary.subagents.iter().filter_map(|id| source.embedded(id));
    embedded.fold(text + "\n", |text, subagent| text + &report(&subagent))
}

#[test]
fn each_reads_as_recorded() {
    for agent in baton_testkit::homes() {
        let home = home_of(&agent);
        let mut sources = home.sources();
        sources.retain(|source| source.read_summary().unwrap().has_conversation);
        sources.sort_by(|one, other| one.key.cmp(&other.key));
        assert!(sources.iter().all(|source| source.agent() == Agent::named(&agent)));
        insta::assert_snapshot!(agent, sources.iter().map(report).collect::<String>());
    }
}

#[test]
fn the_records_of_a_session_hold_nothing_else_of_its_store() {
    for agent in baton_testkit::homes() {
        let home = home_of(&agent);
        for mut log in home.sources().iter().flat_map(|source| source.originals().unwrap()) {
            let mut text = String::new();
            log.bytes.read_to_string(&mut text).unwrap();
            assert!(!text.is_empty() && !text.contains(BESIDE_SESSIONS), "{text}");
        }
    }
}

#[test]
fn a_transcript_that_is_named_by_its_path_is_known_as_its_agents() {
    for (agent, key) in [
        ("copilot", "0001"),
        ("qwen", "0001"),
        ("cursor", "0004"),
        ("vscode", "0001"),
        ("vscode", "0002"),
        ("cline", "abcde"),
        ("cline", "r00-1"),
        ("antigravity", "0001"),
    ] {
        let home = home_of(agent);
        let (source, named) = (home.source(key), Source::from_file(home.source(key).path()).unwrap());
        assert_eq!((named.format_name(), crate::events(&named)), (agent, crate::events(&source)));
    }
}

#[test]
fn a_reply_that_grows_in_cursors_database_is_noticed() {
    let home = home_of("cursor");
    let stamps = || ["0001", "0002"].map(|key| home.source(key).stamp());
    let before = stamps();
    let database =
        rusqlite::Connection::open(home.path(".config/Cursor/User/globalStorage/state.vscdb")).unwrap();
    database.execute("UPDATE cursorDiskKV SET value = replace(value, 'is lower', 'is much lower') WHERE key LIKE '%:7'", []).unwrap();
    assert_ne!(stamps()[0], before[0]);
    assert_eq!(stamps()[1], before[1]);
    assert_eq!(home.source("0001").modified.to_string(), "2026-03-05T10:30:00Z");
}
