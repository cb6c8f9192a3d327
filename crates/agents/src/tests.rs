//! An agent that can only be read.

use baton_session::{Action, Body, Conversation, Entry, EventLoader};
use baton_state::Env;
use serde::{Deserialize, Serialize};

use crate::install::Launch;
use crate::live::{Admission, Push, PushError, Running};
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Log, Reader};
use crate::{Agent, AgentDef, Discovery, Source};

const AGENT: Agent = Agent(&AgentDef::read_by(&Notes));

struct Notes;

#[derive(Default, Serialize, Deserialize)]
struct InOrder;

impl Format for Notes {
    fn name(&self) -> &'static str {
        "notes"
    }

    fn label(&self) -> &'static str {
        "Notes"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.has("tool")
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        vec![DecodedItem::call(self, "", record.text("tool"), record, None)]
    }

    /// Claude Code has another tool of this name.
    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        (name == "Bash").then(|| crate::tools::read(input, "command"))?
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<InOrder>(saved)
    }
}

impl Fold for InOrder {
    fn record(&mut self, _record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        log.add_all(items);
    }
}

impl Reader for Notes {
    fn version(&self) -> u32 {
        1
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        for file in found.list(env.home()) {
            found.sources.push(
                Source::new(&Notes, Some(&env.home().into()), &file.name, file.path).with_file(file.stat),
            );
        }
    }
}

#[test]
fn its_sessions_are_read_with_its_own_tools_first() {
    let home = tempfile::tempdir().unwrap();
    let calls = r#"{"tool":"Bash","command":"a"} {"tool":"bash","command":"b"}"#;
    std::fs::write(home.path().join("one"), calls).unwrap();
    let mut transcript = AGENT.discover(&Env::isolated(home.path())).sources[0].open().unwrap();

    let action = |entry: &Entry| match transcript.bodies.load(entry).unwrap().body {
        Body::Tool(call) => call.action.name(),
        _ => "no call",
    };
    assert_eq!(transcript.outline.entries.iter().map(action).collect::<Vec<_>>(), ["read", "shell"]);
}

#[test]
fn it_is_neither_written_nor_started() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path());
    let empty = String::new;
    let conversation =
        Conversation { title: empty(), cwd: empty(), turns: Vec::new(), tokens: 0, tag: empty() };

    assert_eq!(
        AGENT.write(&env, &conversation).unwrap_err().to_string(),
        "baton can read the sessions of Notes, but cannot write or remove them"
    );
    assert_eq!(
        AGENT.program(&env).unwrap_err().to_string(),
        "baton can read the sessions of Notes, but cannot start that agent"
    );
    assert!(AGENT.check_writable().is_err() && AGENT.headless_command(&env, "one").is_err());
    assert!(!AGENT.is_launchable() && AGENT.resume_command("one").is_empty());
}

#[test]
fn it_is_neither_set_up_nor_sent_messages() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path());
    let launch = Launch { program: "baton".to_owned(), variables: Vec::new() };
    let session = Running { id: "one".to_owned(), ..Running::default() };

    assert!(AGENT.entries(&env, &launch).is_empty());
    assert!(!AGENT.is_present(&env) && !AGENT.has_hooks(&env, &launch));
    assert!(AGENT.running(&env).is_empty());
    assert_eq!(AGENT.admission(&env, &session, None), Admission::Nothing);
    let pushed = AGENT.push(&env, &session, Push { id: "", sender: "", text: "" });
    assert!(matches!(pushed, Err(PushError::NotSent(_))));
}
