//! The MCP server. A call is JSON in and JSON out, and blocks; only `transport` and `acknowledging`
//! know rmcp or are async.

mod acknowledging;
mod arguments;
mod caller;
mod channel;
mod failure;
mod files;
mod history;
mod inbox;
mod live;
mod tools;
mod transport;

use std::path::Path;

use baton_agents::Agent;
use baton_history::shared::Searches;
use baton_live::{Client, Loan};
use baton_session::frame;
use baton_state::{Env, Settings};
use serde_json::{Map, Value};

use arguments::Arguments;
use failure::Failure;
use tools::{Run, Tool};

type Object = Map<String, Value>;
type Answer = Result<Value, Failure>;
/// Shows the user a text and a question to tick. `None` if the agent has no way to ask them.
type Confirm<'a> = &'a dyn Fn(&str, &str) -> Option<bool>;

pub struct Server {
    env: Env,
    settings: Settings,
    agent: Agent,
    /// It starts the daemon, so the history tools do not use it.
    daemon: Client,
    searches: Searches,
}

impl Server {
    pub fn new(env: &Env, settings: &Settings, agent: Agent, program: &Path) -> Self {
        let daemon = Client::starting(env, program);
        Self { env: env.clone(), settings: settings.clone(), agent, daemon, searches: Searches::default() }
    }

    /// The caller comes first, since a plugin's evidence may be among the arguments.
    fn call(
        &self,
        tool: &Tool,
        meta: &Object,
        mut arguments: Object,
        confirm: Confirm<'_>,
        loan: &mut Option<Loan>,
    ) -> Answer {
        let caller = self.evidence(meta, &mut arguments);
        match tool.run {
            Run::Live(run) => {
                let caller = self.bind(caller)?;
                run(self, &caller, &Arguments::check(tool, arguments)?)
            }
            Run::Delivery(run) => {
                let caller = self.bind(caller)?;
                run(self, &caller, &Arguments::check(tool, arguments)?, loan)
            }
            Run::Inbox(run) => {
                let caller = self.viewer(caller).ok().flatten();
                run(self, caller.as_ref(), &Arguments::check(tool, arguments)?, confirm)
            }
            Run::History(run) => {
                let caller = self.viewer(caller)?;
                run(self, caller.as_ref(), &Arguments::check(tool, arguments)?)
            }
        }
    }
}

/// Marks a result that holds other sessions' text as data. None of it can then pass for a frame.
fn quoting(result: Value) -> Value {
    joined(serde_json::json!({ "notice": frame::QUOTES_SESSIONS }), with_frames_escaped(result))
}

/// For whatever holds words that another session, host or person chose.
fn with_frames_escaped(mut value: Value) -> Value {
    escape_frames(&mut value);
    value
}

fn escape_frames(value: &mut Value) {
    match value {
        Value::String(text) => frame::escape_frames(text),
        Value::Array(items) => items.iter_mut().for_each(escape_frames),
        Value::Object(fields) => fields.values_mut().for_each(escape_frames),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// The fields of two objects.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// Drops an object's null fields, which would cost the model tokens for every item of a list.
fn sparse(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
