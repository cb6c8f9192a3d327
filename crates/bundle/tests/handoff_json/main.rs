#![allow(clippy::disallowed_types, reason = "the tests check Unix modes")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod additions;
mod content;
mod markdown;
mod needs;

use baton_bundle::handoff_json::{Additions, HandoffFacts, HandoffJson, Observer};
use baton_session::{
    Action, Body, Brief, Event, InMemory, PlanChange, PlanItem, PlanStatus, Session, ToolCall, ToolResult,
};
use serde_json::{Value, json};

fn call(name: &str, action: Action, output: &str, exit_code: i64) -> Body {
    let result = Some(ToolResult::new(output.to_owned().into(), false, Some(exit_code)));
    Body::Tool(Box::new(ToolCall { name: name.to_owned(), input: json!({}), action, result }))
}

fn shell(command: &str, output: &str, exit_code: i64) -> Body {
    call("Bash", Action::Shell { command: command.to_owned(), workdir: None }, output, exit_code)
}

fn write(path: &str) -> Body {
    call("Write", Action::Write { path: path.to_owned(), content: String::new() }, "", 0)
}

fn plan(items: &[(&str, &str)]) -> Body {
    let item = |(text, status): &(&str, &str)| PlanItem {
        text: (*text).to_owned(),
        status: PlanStatus::parse(status),
    };
    call(
        "TodoWrite",
        Action::Plan { change: PlanChange::Set { items: items.iter().map(item).collect() } },
        "",
        0,
    )
}

struct Pack {
    id: &'static str,
    agent: &'static str,
    additions: Additions,
    predecessor: Option<&'static str>,
}

impl Pack {
    fn new() -> Self {
        Self { id: "h1", agent: "claude", additions: Additions::default(), predecessor: None }
    }

    fn record(self, bodies: Vec<Body>) -> HandoffJson {
        let session = Session {
            id: "s1".into(),
            agent: self.agent.into(),
            cwd: Some("/shop".into()),
            ..Session::default()
        };
        let mut events = InMemory(bodies.into_iter().map(Event::from).collect());
        let brief = Brief::of(&events.outline(), session.cwd.as_deref(), &[], &mut events).unwrap();
        let mut observer = Observer::new(session.cwd.as_deref());
        (1..).zip(&events.0).for_each(|(position, event)| observer.see(position, event));
        HandoffJson::new(HandoffFacts {
            permissions: &[],
            commit: None,
            id: self.id,
            created_at: "2026-03-01T09:30:00Z".parse().unwrap(),
            session: &session,
            brief: &brief,
            observer,
            additions: self.additions,
            predecessor: self.predecessor,
            recipient: None,
        })
    }

    /// Checked for what the schema requires.
    fn json(self, bodies: Vec<Body>) -> Value {
        let file = json!(self.record(bodies));
        let has = |object: &Value, keys: &str| {
            keys.split(' ').for_each(|key| assert!(object[key].is_string(), "{key} in {object}"))
        };
        has(&file, "schema_version handoff_id mission_id task_id created_at updated_at");
        has(&file["source"], "agent runtime version");
        has(&file["state"], "status current_action");
        has(&file["checkpoint"], "checkpoint_id state_hash created_at");
        has(&file["next_action"], "objective");
        for (list, keys) in [
            ("/errors", "error timestamp"),
            ("/decisions", "decision reason"),
            ("/capabilities/required", "id name type provider"),
        ] {
            file.pointer(list).unwrap().as_array().unwrap().iter().for_each(|item| has(item, keys));
        }
        assert!(
            ["ACTIVE", "COMPLETED", "BLOCKED", "IN_PROGRESS"]
                .contains(&file["state"]["status"].as_str().unwrap())
        );
        let mut keys: Vec<&str> = file.as_object().unwrap().keys().map(String::as_str).collect();
        if let Some(artifacts) = file.pointer("/artifacts/manifest") {
            artifacts.as_array().unwrap().iter().for_each(|item| has(item, "path purpose"));
            keys.retain(|key| *key != "artifacts");
        }
        assert_eq!(
            keys.join(" "),
            "schema_version handoff_id mission_id task_id created_at updated_at source input_contract state \
             execution capabilities evidence decisions errors next_action checkpoint"
        );
        file
    }
}

fn rounding() -> Vec<Body> {
    vec![
        Body::prompt("Fix the rounding"),
        shell("cargo test", "1 failed\n", 101),
        write("src/cart.rs"),
        shell("cargo test | tail", "3 passed", 0),
        shell("psql -f seed.sql", "connection refused", 2),
        plan(&[
            ("Round half up", "completed"),
            ("Seed the database", "in_progress"),
            ("Document it", "pending"),
        ]),
        Body::reply("The database is down."),
    ]
}
