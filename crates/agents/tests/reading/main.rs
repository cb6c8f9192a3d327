#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "the tests play the system")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]
#![cfg_attr(windows, allow(unused, reason = "some tests are left out there"))]

mod codex;
mod damage;
#[cfg(unix)]
mod discovery;
mod formats;
mod frames;
mod generic;
mod handoff_json;
mod homes;
mod identity;
mod incremental;
mod limits;
mod live;
mod removal;
mod typed;
mod versions;

use std::path::PathBuf;

use baton_agents::{Agent, Source};
use baton_session::{Body, EventLoader};
use baton_state::Env;
use tempfile::TempDir;

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        baton_testkit::install(dir.path());
        Self(dir)
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn sources(&self) -> Vec<Source> {
        Agent::ALL.iter().flat_map(|agent| agent.discover(&Env::isolated(self.0.path())).sources).collect()
    }

    /// By the end of its key.
    fn source(&self, key: &str) -> Source {
        let mut matching: Vec<Source> =
            self.sources().into_iter().filter(|source| source.key.ends_with(key)).collect();
        assert_eq!(matching.len(), 1, "{matching:?}");
        matching.remove(0)
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Source, baton_agents::Error> {
        std::fs::write(self.path(name), bytes).unwrap();
        Source::from_file(&self.path(name))
    }
}

/// Those of a file that holds `records`.
fn events_of(records: &[serde_json::Value]) -> Vec<String> {
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let home = Home(tempfile::tempdir().unwrap());
    events(&home.file("session.jsonl", lines).unwrap())
}

/// The live events, one line each.
fn events(source: &Source) -> Vec<String> {
    let mut transcript = source.open().unwrap();
    transcript
        .outline
        .entries
        .iter()
        .map(|entry| describe(&transcript.bodies.load(entry).unwrap().body))
        .collect()
}

fn describe(body: &Body) -> String {
    let images = " [image]".repeat(body.images().len());
    match body {
        Body::Tool(call) => {
            let result = call.result.as_ref().map_or("none".to_owned(), |result| {
                let code = result.exit_code.map(|code| format!(" {code}")).unwrap_or_default();
                format!("{:?}{code}: {}", result.outcome, result.content.text)
            });
            format!("{} {} -> {result}{images}", call.action.name(), call.subject())
        }
        Body::Notice { notice, content } => format!("({}) {}{images}", notice.name(), content.text),
        _ => format!("{}: {}{images}", body.kind().name(), body.text()),
    }
}
