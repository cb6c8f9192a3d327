use std::path::Path;

use baton_agents::install::{self, ConfigEntry, EntryState, Launch};
use baton_agents::{Agent, Error};
use baton_app::App;
use baton_app::error::setup::remedy;

use super::Check;
use crate::Context;
use crate::language::describe;

/// Set-up is optional, so to have none of it is a fault only in an agent that the user has named.
pub fn check(context: &Context, agent: Agent, launch: &Launch, is_named: bool) -> Vec<Check> {
    let env = &context.app.env;
    let entries = agent.entries(env, launch);
    let has_entries =
        || entries.iter().any(|entry| entry.state(env).is_ok_and(|state| state != EntryState::Missing));
    let (program, is_in_use) = match agent.version(env) {
        Ok(version) => (Check::ok("program", format!("version {version}")), true),
        Err(Error::NotInstalled { .. }) if has_entries() => (Check::ok("program", "not on PATH"), true),
        Err(Error::NotInstalled { .. }) => (Check::ok("program", "not installed"), false),
        Err(error) => {
            (Check::fault("program", describe(&error), format!("reinstall {}", agent.label())), true)
        }
    };
    let mut checks = vec![program];
    let is_untouched =
        || entries.iter().all(|entry| entry.state(env).is_ok_and(|state| state == EntryState::Missing));
    if is_in_use && is_untouched() {
        checks.push(match is_named {
            true => {
                Check::fault("set-up", "not set up", format!("run `baton setup --agents {}`", agent.name()))
            }
            false => Check::ok("set-up", "none; `baton setup` gives it baton's tools"),
        });
    } else if is_in_use {
        checks.extend(entries.iter().map(|entry| check_entry(context, agent, launch, entry)));
        checks.extend(
            agent.obstacles(env).into_iter().map(|it| Check::fault("settings", it.problem, it.remedy)),
        );
    }
    checks.into_iter().map(|check| Check { subject: agent.name(), ..check }).collect()
}

fn check_entry(
    Context { app: App { env, .. }, ui, .. }: &Context,
    agent: Agent,
    launch: &Launch,
    entry: &ConfigEntry,
) -> Check {
    let (name, path) = (entry.name(), ui.path(&entry.path));
    let setup = format!("run `baton setup --agents {}`", agent.name());
    match entry.state(env) {
        Ok(EntryState::Current) => Check::ok(name, path),
        Ok(EntryState::Missing) => Check::fault(name, format!("{path}: not set up"), setup),
        Ok(EntryState::Lost) => Check::fault(
            name,
            format!("{path}: gone since set-up"),
            format!("close {}, which may have written over it, and {setup}", agent.label()),
        ),
        Ok(EntryState::Stale { program: Some(program) }) if program != launch.program => {
            let is_gone = Path::new(&program).is_absolute() && !Path::new(&program).exists();
            let fate = if is_gone { "no longer exists" } else { "is not this baton's path" };
            Check::fault(name, format!("{path}: runs {}, which {fate}", ui.tilde(&program)), setup)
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
            Check::fault(name, describe(&error), format!("make it a file that you can read, and {setup}"))
        }
    }
}
