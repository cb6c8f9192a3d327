//! What a tool is, and how one is called.

use baton_app::AppError;
use baton_app::tools::{AgentTools, HistoryCaller, LiveCaller};
use baton_live::Loan;
use serde_json::{Map, Value, json};

use crate::arguments::{Arguments, Parameter};
use crate::failure::Failure;
use crate::render::without_nulls;

pub type Answer = Result<Value, AppError>;
/// Shows the user a text and a question to tick. `None` if the agent has no way to ask them.
pub type Confirm<'a> = &'a dyn Fn(&str, &str) -> Option<bool>;

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub effect: Effect,
    pub run: Run,
    /// The code of a failure that has no more exact one.
    pub fails_with: &'static str,
}

/// An agent may go by this in deciding whether to ask its user.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    Adds,
    Deletes,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// It needs the daemon, and to know who is calling.
    Live(fn(&LiveCaller<'_>, &Arguments) -> Answer),
    /// A live tool that gives messages, which are seen once its answer has been written.
    Delivery(fn(&LiveCaller<'_>, &Arguments, &mut Option<Loan>) -> Answer),
    History(fn(&HistoryCaller<'_>, &Arguments) -> Answer),
    /// It may wait for the network or for the user, and does without knowing who is calling.
    Inbox(fn(&HistoryCaller<'_>, &Arguments, Confirm<'_>) -> Answer),
}

impl Tool {
    /// The caller comes first, since a plugin may have put its own fields among the arguments.
    pub fn call(
        &self,
        tools: &AgentTools,
        meta: &Map<String, Value>,
        mut arguments: Map<String, Value>,
        confirm: Confirm<'_>,
        loan: &mut Option<Loan>,
    ) -> Result<Value, Failure> {
        let calling = tools.calling_session(meta, &mut arguments);
        let check = || Arguments::check(self.name, self.parameters, arguments);
        let answer = match self.run {
            Run::Live(run) => tools.live_caller(calling).and_then(|caller| run(&caller, &check()?)),
            Run::Delivery(run) => tools.live_caller(calling).and_then(|caller| run(&caller, &check()?, loan)),
            Run::History(run) => tools.history_caller(calling).and_then(|caller| run(&caller, &check()?)),
            Run::Inbox(run) => {
                check().and_then(|arguments| run(&tools.any_caller(calling), &arguments, confirm))
            }
        };
        tracing::debug!(tool = self.name, failure = ?answer.as_ref().err().map(|error| error.code), "called");
        answer.map_err(|error| Failure::of(&error, self.fails_with))
    }

    pub fn definition(&self) -> Value {
        let properties: Map<String, Value> =
            self.parameters.iter().map(|each| (each.name.to_owned(), each.schema())).collect();
        let required: Vec<&str> =
            self.parameters.iter().filter(|each| each.is_required).map(|each| each.name).collect();
        let schema = json!({ "type": "object", "properties": properties, "required": (!required.is_empty()).then_some(required) });
        let annotations = match self.effect {
            Effect::Reads => json!({ "readOnlyHint": true }),
            Effect::Adds => json!({ "destructiveHint": false }),
            Effect::Deletes => json!({ "destructiveHint": true }),
        };
        json!({ "name": self.name, "description": self.about, "inputSchema": without_nulls(schema), "annotations": annotations })
    }
}
