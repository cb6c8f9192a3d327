use baton_agents::Agent;
use baton_agents::install::{ConfigEntry, EntryState, Launch};
use baton_app::{App, AppError};
use serde_json::{Value, json};

use crate::Context;
use crate::ui::style;

pub fn run(context: &Context, agents: &[Agent], launch: &Launch) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let state = |entry: &ConfigEntry| match entry.state(env) {
        Ok(EntryState::Current) => "current",
        Ok(EntryState::Stale { .. }) => "stale",
        Ok(EntryState::Missing) => "missing",
        Ok(EntryState::Lost) => "lost",
        Err(_) => "refused",
    };
    if context.json {
        let entry = |entry: &ConfigEntry| json!({ "name": entry.name(), "path": entry.path.to_string_lossy(), "state": state(entry) });
        let agent = |agent: &Agent| {
            let entries = Value::from_iter(agent.entries(env, launch).iter().map(entry));
            json!({ "agent": agent.name(), "installed": agent.is_present(env), "entries": entries })
        };
        return Ok(ui.print_json(&json!({ "agents": Value::from_iter(agents.iter().map(agent)) }))?);
    }
    let mut out = ui.stdout();
    for agent in agents {
        let is_present = agent.is_present(env);
        out.spans(&[
            (style::HEADING, agent.label()),
            (style::DIM, if is_present { "" } else { " is not installed" }),
        ])?;
        for entry in agent.entries(env, launch).iter().filter(|_| is_present) {
            out.field(state(entry), &format!("{:10}  {}", entry.name(), ui.path(&entry.path)))?;
        }
    }
    Ok(out.finish()?)
}
