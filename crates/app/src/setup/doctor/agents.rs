//! An agent's program, and baton's entries in the agent's files.

use std::path::Path;

use baton_agents::install::{self, ConfigEntry, EntryState, Launch};
use baton_agents::{Agent, Error};

use super::Check;
use crate::error::setup::remedy;
use crate::{App, Describe};

/// Setup is optional, so an agent that was never set up is a fault only if the user has named it.
pub(super) fn check(app: &App, agent: Agent, launch: &Launch, is_named: bool) -> Vec<Check> {
    let env = &app.env;
    let entries = agent.entries(env, launch);
    let has_entries =
        || entries.iter().any(|entry| entry.state(env).is_ok_and(|state| state != EntryState::Missing));
    let (program, is_in_use) = match agent.version(env) {
        Ok(version) => (Check::ok("program", format!("version {version}")), true),
        Err(Error::NotInstalled { .. }) if has_entries() => (Check::ok("program", "not on PATH"), true),
        Err(Error::NotInstalled { .. }) => (Check::ok("program", "not installed"), false),
        Err(error) => {
            (Check::fault("program", error.describe(), format!("reinstall {}", agent.label())), true)
        }
    };
    let mut checks = vec![program];
    let is_untouched =
        || entries.iter().all(|entry| entry.state(env).is_ok_and(|state| state == EntryState::Missing));
    if is_in_use && is_untouched() {
        checks.push(if is_named {
            Check::fault("set-up", "not set up", run_setup(agent))
        } else {
            Check::ok("set-up", "not set up; `baton setup` gives this agent baton's tools")
        });
    } else if is_in_use {
        checks.extend(entries.iter().map(|entry| check_entry(app, agent, launch, entry)));
        let obstacles = agent.obstacles(env).into_iter();
        checks.extend(obstacles.map(|obstacle| Check::fault("settings", obstacle.problem, obstacle.remedy)));
        checks.extend(agent.limit(env).map(|limit| Check::note("limit", limit)));
    }
    checks
}

fn run_setup(agent: Agent) -> String {
    format!("run `baton setup --agents {}`", agent.name())
}

fn check_entry(app: &App, agent: Agent, launch: &Launch, entry: &ConfigEntry) -> Check {
    let (name, path) = (entry.name(), app.tilde(&entry.path));
    let setup = run_setup(agent);
    match entry.state(&app.env) {
        Ok(EntryState::Current) => Check::ok(name, path),
        Ok(EntryState::Missing) => Check::fault(name, format!("{path}: not set up"), setup),
        Ok(EntryState::Lost) => Check::fault(
            name,
            format!("{path}: baton's entry has disappeared since setup"),
            format!("close {}, which may have written over it, and {setup}", agent.label()),
        ),
        Ok(EntryState::Stale { program: Some(program) }) if program != launch.program => {
            let is_gone = Path::new(&program).is_absolute() && !Path::new(&program).exists();
            let fate = if is_gone { "no longer exists" } else { "is not this baton's path" };
            Check::fault(
                name,
                format!("{path}: runs {}, which {fate}", app.tilde(Path::new(&program))),
                setup,
            )
        }
        Ok(EntryState::Stale { .. }) => Check::fault(
            name,
            format!("{path}: edited, or written for other directories or another version"),
            setup,
        ),
        Err(install::Error::Refused { reason, .. }) => {
            Check::fault(name, format!("{path}: {reason}"), format!("{}, and {setup}", remedy(&reason)))
        }
        Err(error) => {
            Check::fault(name, error.describe(), format!("make it a file that you can read, and {setup}"))
        }
    }
}
